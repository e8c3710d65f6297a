import pytest

from memories.usage.models import DailyUsage
from streams.tenancy import in_team


@pytest.fixture(autouse=True)
def words_only(settings):
    settings.EMBEDDING_MODEL = "none"


@pytest.fixture
def daily(team):
    """The counters of a repository, once the counts are saved."""

    def counters(repository):
        team.work()
        with in_team(team.id):
            rows = DailyUsage.objects.filter(repository=repository, count__gt=0)
            return dict(rows.values_list("counter", "count"))

    return counters
