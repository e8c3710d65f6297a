"""Who may move the team view, and what becomes of one that cannot follow its branch."""

from datetime import timedelta

import pytest
from django.db.models import F

from accounts.actions.repositories import add_alias
from memories.anchors.models import CachedTrust, Checkout
from memories.anchors.team_view import reset_team_view
from stoat_client.diagnosis import diagnose
from streams.tenancy import in_team
from tests.support.checkouts import REMOTE
from tests.support.clones import EDITED, RETRY, state
from tests.support.teams import API

FORK = "git@github.com:alice/api.git"
DISPUTED = "team_view_disputed"


def remote_folder(clone):
    return clone.git("remote", "get-url", "origin").removeprefix("file://")


def age_reports(team, **time):
    with in_team(team.id):
        Checkout.objects.update(reported_at=F("reported_at") - timedelta(**time))


@pytest.fixture
def make_fork(mine, make_clone, teammate, tmp_path):
    """A clone of a copy of the remote as it is now, under another name."""

    def make(url=FORK):
        mine.git("clone", "--quiet", "--bare", remote_folder(mine), tmp_path / "fork")
        fork = make_clone(teammate)
        fork.git("config", f"url.{(tmp_path / 'fork').as_uri()}.insteadOf", url)
        fork.git("remote", "set-url", "origin", url)
        return fork

    return make


@pytest.mark.parametrize("joined_by", ["git config", "an alias"])
@pytest.mark.parametrize("url", [FORK, "https://git.example.com/alice/my-copy"])
def test_a_fork_that_is_ahead_does_not_move_the_view(mine, make_fork, team, owner, joined_by, url):
    slug, fork = mine.record(RETRY), make_fork(url)
    start = mine.git("rev-parse", "HEAD")
    if joined_by == "an alias":
        add_alias(team.operator, API, url)
    else:
        fork.git("config", "stoat.repository", API)
    age_reports(team, minutes=1)
    fork.push({"fork.txt": "x"})

    done = fork.stoat("sync")

    assert (done.returncode, "only a clone of the repository itself" in done.stderr) == (0, True)
    assert (state(owner.get(slug)), owner.get(slug)["judged"]["commit"]) == ("valid", start)
    assert fork.state(slug) == "valid"
    mine.push({"src/app.py": EDITED})
    mine.sync()
    assert owner.get(slug)["trust"] == "stale"


def test_a_fork_reports_the_view_from_its_remote_for_the_repository_itself(mine, make_fork, owner):
    slug, fork = mine.record(RETRY), make_fork()
    fork.git("config", "stoat.repository", API)
    fork.git("remote", "add", "acme", REMOTE)
    mine.push({"src/app.py": EDITED})
    fork.git("fetch", "--quiet", "acme")

    fork.sync()

    assert state(owner.get(slug)) == "changed"


def test_the_repository_itself_takes_the_view_over_from_a_remote_that_reported_first(mine, make_fork, owner):
    copy = make_fork("https://git.example.com/alice/my-copy")
    copy.git("config", "stoat.repository", API)
    copy.push({"fork.txt": "x"})
    slug = copy.record(RETRY)
    mine.push({"src/app.py": EDITED})

    mine.sync()
    copy.sync()

    assert state(owner.get(slug)) == "changed"


def test_a_new_name_under_the_same_owner_moves_the_view(mine, make_fork, team, owner):
    slug, renamed = mine.record(RETRY), make_fork("git@github.com:acme/billing.git")
    add_alias(team.operator, API, "github.com/acme/billing")
    renamed.push({"src/app.py": EDITED})

    renamed.sync()

    assert state(owner.get(slug)) == "changed"


def test_a_view_that_every_clone_has_left_is_disputed_until_an_admin_names_the_new_remote(
    mine, make_fork, team, owner
):
    slug, moved = mine.record(RETRY), make_fork()
    add_alias(team.operator, API, FORK)
    age_reports(team, days=4)
    moved.push({"src/app.py": EDITED})

    moved.sync()
    assert state(owner.get(slug)) == DISPUTED

    reset_team_view(team.operator, API, remote=FORK)
    moved.sync()
    assert state(owner.get(slug)) == "changed"


@pytest.mark.parametrize("commits", [1, 3])
def test_sync_in_a_shallow_clone_advances_the_view(mine, make_clone, teammate, owner, commits):
    slug = mine.record(RETRY)
    for _ in range(commits):
        pushed = mine.push({"src/app.py": EDITED})

    done = make_clone(teammate, "--depth=1").stoat("sync")

    assert (done.returncode, done.stderr) == (0, "")
    assert (state(owner.get(slug)), owner.get(slug)["judged"]["commit"]) == ("changed", pushed)


def test_a_shallow_clone_that_cannot_advance_the_view_fails_and_leaves_it_unverified(
    mine, make_clone, team, teammate, owner, tmp_path
):
    slug = mine.record(RETRY)
    age_reports(team, minutes=1)
    mine.commit({"src/app.py": EDITED})
    mine.push()
    shallow = make_clone(teammate, "--depth=1")
    shallow.git("config", "--remove-section", f"url.file://{remote_folder(mine)}")
    shallow.git("config", f"url.{(tmp_path / 'gone').as_uri()}.insteadOf", REMOTE)

    done = shallow.stoat("sync")

    assert (done.returncode, "the team view was not moved" in done.stderr) == (1, True)
    assert (owner.get(slug)["trust"], state(owner.get(slug))) == ("unverified", DISPUTED)
    mine.sync()
    assert state(owner.get(slug)) == "changed"


def test_a_job_that_is_run_again_on_an_old_commit_does_not_take_the_view_back(
    mine, make_clone, team, teammate, owner
):
    slug, old = mine.record(RETRY), mine.git("rev-parse", "HEAD")
    mine.push({"src/app.py": EDITED})
    mine.sync()
    age_reports(team, minutes=1)
    job = make_clone(teammate, "--depth=1")
    job.git("fetch", "--quiet", "--depth=1", "origin", f"+{old}:refs/remotes/origin/main")

    assert job.stoat("sync").returncode == 0
    job.sync()

    assert state(owner.get(slug)) == "changed"


@pytest.mark.parametrize("upheaval", ["a force-push", "a renamed branch"])
def test_a_view_that_a_later_clone_contradicts_is_unverified_until_a_sync_asks_the_remote(
    mine, make_clone, team, teammate, owner, upheaval
):
    slug = mine.record(RETRY)
    team.work()
    age_reports(team, minutes=1)
    mine.write({"src/app.py": EDITED})
    if upheaval == "a force-push":
        mine.git("commit", "--quiet", "--all", "--amend", "--no-edit")
        mine.git("push", "--quiet", "--force", "origin", "main")
    else:
        mine.push()
        mine.git("-C", remote_folder(mine), "branch", "--move", "main", "trunk")
    fresh = make_clone(teammate)

    fresh.sync()

    team.work()
    assert state(owner.get(slug)) == DISPUTED
    with in_team(team.id):
        assert CachedTrust.objects.get(of_team_view=True).trust == "unverified"
    assert fresh.stoat("sync").returncode == 0
    assert state(owner.get(slug)) == fresh.state(slug) == "changed"


def test_sync_with_a_read_token_fails_only_in_a_shallow_clone(mine, make_clone, team):
    mine.record(RETRY)
    mine.push()
    reader = team.agent(access="read")

    full, shallow = make_clone(reader).stoat("sync"), make_clone(reader, "--depth=1").stoat("sync")

    assert (full.returncode, full.stderr) == (0, "")
    assert (shallow.returncode, "takes a write token" in shallow.stderr) == (1, True)


def test_a_clone_that_is_merely_behind_disputes_nothing(mine, theirs, owner):
    slug = mine.record(RETRY)
    mine.push({"other.txt": "x"})
    mine.sync()

    theirs.sync()

    assert state(owner.get(slug)) == "valid"


def test_the_doctor_and_the_dashboard_show_a_dispute_until_it_is_settled(mine, team, owner, sign_in):
    mine.record(RETRY)
    admin, standing = sign_in("admin"), mine.git("rev-parse", "HEAD")

    def shown():
        with mine.logged_in():
            doctor = next(check for check in diagnose(mine.folder) if check.name == "team view")
        pages = [admin.get(f"/t/{team.slug}/{page}").text for page in ("", "settings/repositories/")]
        listed = team.agent(access="read").call("get_team_view", repository=API)["disputed_by"]
        return [doctor.state == "failed", bool(listed), *("disputed" in page for page in pages)]

    owner.call("dispute_team_view", repository=API, commit="a" * 40, disputes=standing)
    assert shown() == [True] * 4

    assert mine.stoat("sync").returncode == 0
    assert shown() == [False] * 4
