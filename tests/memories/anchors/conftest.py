import pytest

from tests.support.checkouts import REMOTE, run_git
from tests.support.clones import FILES, Clone


@pytest.fixture(autouse=True)
def words_only(settings):
    settings.EMBEDDING_MODEL = "none"


@pytest.fixture
def make_clone(tmp_path_factory):
    """`make_clone(agent, *git_options)` clones a remote whose main branch starts out with FILES."""
    remotes = {}

    def make(agent, *options, url=REMOTE):
        is_new = url not in remotes
        if is_new:
            remotes[url] = tmp_path_factory.mktemp("remote")
            run_git(remotes[url], "init", "--quiet", "--bare", "--initial-branch", "main")
        clone = Clone(tmp_path_factory.mktemp("clone"), agent, tmp_path_factory.mktemp("home"))
        redirect = f"url.{remotes[url].as_uri()}.insteadOf={url}"
        clone.git("clone", "--quiet", "--config", redirect, *options, url, ".")
        if is_new:
            clone.git("symbolic-ref", "HEAD", "refs/heads/main")
            clone.push(FILES)
        return clone

    return make


@pytest.fixture
def mine(make_clone, owner):
    return make_clone(owner)


@pytest.fixture
def theirs(make_clone, mine, teammate):
    return make_clone(teammate)
