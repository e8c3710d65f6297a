import pytest


@pytest.fixture(autouse=True)
def words_only(settings):
    settings.EMBEDDING_MODEL = "none"
