import pytest

from memories.actions.record import record
from memories.schemas import RecordArguments
from memories.search import embedder
from streams.tenancy import writing
from tests.support.waiting import wait_until


@pytest.fixture
def words_alone(settings):
    settings.EMBEDDING_MODEL = "none"


@pytest.fixture(params=["words alone", "with the model"])
def either_way(request, settings):
    if request.param == "words alone":
        settings.EMBEDDING_MODEL = "none"


@pytest.fixture
def model(services):
    return wait_until(embedder.embedder, "the embedding model")


@pytest.fixture
def found():
    """The slugs that a recall returns, in order."""
    return lambda agent, query="", **arguments: [
        result["slug"] for result in agent.call("recall", query=query, **arguments)["results"]
    ]


@pytest.fixture
def record_many():
    """Records titles in one transaction, and returns their slugs."""

    def record_all(team, titles, **arguments):
        arguments.setdefault("scope", "repository" if "repository" in arguments else "global")
        with writing(team.id):
            given = ({"title": title, "body": title, "kind": "gotcha", **arguments} for title in titles)
            return [record(team.operator, RecordArguments.parse(each))[0].slug for each in given]

    return record_all


@pytest.fixture
def five(team, owner):
    """A small team's whole memory, embedded if there is a model."""
    notes = {
        "restore": (
            "Restore fails with NU1102 right after a release",
            "The feed's listing is cached for half an hour. Run dotnet restore --no-http-cache.",
        ),
        "tls": ("Rotate the TLS certificate", "Run certbot renew before it expires each quarter."),
        "deploys": (
            "Deploys go out on Tuesdays",
            "Never ship on a Friday: nobody is on call at the weekend.",
        ),
        "flaky": (
            "The checkout test is flaky in Firefox",
            "It clicks the pay button before the script has loaded. Wait for the form to be enabled.",
        ),
        "migrations": (
            "Add a column in two migrations",
            "Make it nullable first and backfill the rows, or the table is locked for minutes.",
        ),
    }
    for slug, (title, body) in notes.items():
        owner.record(title, body=body, slug=slug)
    team.work()
