"""A change that a branch's code called for applies where that code is, and everywhere once it is merged."""

import pytest

from tests.support.clones import APP, EDITED, RETRY, state
from tests.support.pending import AGAIN, DELETED, NEW, OLD, briefed, found, merge, revise


@pytest.fixture
def slug(mine, theirs):
    return mine.record(RETRY, title=OLD, slug="retry")


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_revision_holds_on_its_branch_and_for_everyone_after_the_merge(mine, theirs, teammate, slug, how):
    mine.branch("feature")
    mine.write({"src/app.py": EDITED})
    assert "merged" in revise(mine, title="A typo")["notice"]
    mine.commit()
    revise(mine)

    assert (found(mine, NEW), briefed(mine)) == ([(NEW, "trusted")], [NEW])
    assert found(theirs) == found(theirs, "", path="src/app.py") == found(teammate) == [(OLD, "trusted")]
    memory = theirs.get(slug)
    [note] = memory["pending"]
    assert (memory["body"], memory["revised_by"], briefed(theirs)) == (OLD, None, [OLD])
    assert (note["action"], note["branch"], note["applies_here"]) == ("revise", "feature", False)
    assert note["by"]["agent"] == mine.agent.name

    merge(mine, how=how)
    theirs.pull()

    assert found(theirs, NEW) == found(teammate, NEW) == found(mine, NEW) == [(NEW, "trusted")]
    memory = teammate.get(slug)
    assert ("pending" in memory, memory["revised_by"]["agent"]) == (False, mine.agent.name)
    assert found(teammate, "surrender") == []


@pytest.mark.parametrize("code", [EDITED, DELETED, None], ids=["edited", "deleted", "file deleted"])
def test_an_archiving_waits_for_its_branch(mine, theirs, teammate, slug, code):
    mine.branch("feature")
    mine.write({"src/app.py": code}) if code else mine.git("rm", "--quiet", "src/app.py")
    first = mine.tool("archive_memory", slug=slug, reason="Retry is gone.")

    assert mine.tool("archive_memory", slug=slug, reason="Retry is gone.") == first
    assert (found(mine), briefed(mine), mine.get(slug)["archived"]) == ([], [], True)
    assert found(theirs) == found(teammate) == [(OLD, "trusted")]
    mine.commit()
    if code == DELETED:
        assert mine.stoat("check").returncode == 0
        assert "pending: archived on feature" in theirs.stoat("show", slug).stdout

    merge(mine)
    mine.sync()

    assert found(theirs) == []
    last = teammate.get(slug, include_history=True)["history"][-1]
    assert (last["type"], last["data"]["reason"]) == ("MemoryArchived", "Retry is gone.")


@pytest.mark.parametrize("anchors", [[RETRY], []], ids=["anchored", "unanchored"])
def test_a_successor_takes_over_on_its_branch_and_then_everywhere(mine, theirs, teammate, slug, anchors):
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    successor = mine.record(*anchors, title=NEW)
    mine.tool("link_memories", slug=successor, relation="supersedes", target=slug)
    new = [(NEW, "trusted" if anchors else "unanchored")]

    assert (found(mine), briefed(mine), mine.get(slug)["superseded_by"]) == (new, [NEW], [successor])
    assert found(theirs) == found(theirs, NEW) == found(teammate) == [(OLD, "trusted")]
    assert (briefed(theirs), theirs.get(slug)["superseded_by"]) == ([OLD], [])

    merge(mine)
    theirs.pull()

    assert found(theirs) == found(teammate) == new
    assert teammate.get(slug)["superseded_by"] == [successor]


def test_a_successor_of_unmerged_code_waits_even_if_it_is_linked_with_no_checkout(mine, theirs, owner, slug):
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    successor = mine.record(RETRY, title=NEW)
    assert "notice" in owner.call("link_memories", slug=successor, relation="supersedes", target=slug)
    assert (found(mine), found(theirs)) == ([(NEW, "trusted")], [(OLD, "trusted")])

    owner.call("unlink_memories", slug=successor, relation="supersedes", target=slug)

    assert "pending" not in mine.get(slug)


@pytest.mark.parametrize("how", ["merge", "squash"])
def test_code_that_is_edited_again_still_brings_its_change(mine, make_clone, teammate, slug, how):
    mine.branch("feature")
    mine.commit({"feature.txt": "x"})
    mine.write({"src/app.py": EDITED})
    revise(mine)
    mine.commit({"src/app.py": AGAIN})
    assert found(mine, NEW) == [(NEW, "stale")]

    merge(mine, how=how)
    fresh = make_clone(teammate)
    if how == "squash":  # only the author's clone knows how the deleted branch ended
        assert found(fresh) == [(OLD, "stale")]
        mine.sync()

    assert found(fresh, NEW) == found(teammate, NEW) == [(NEW, "stale")]


def test_a_branch_that_was_edited_again_and_rebased_brings_its_change(mine, theirs, teammate, slug):
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    revise(mine)
    mine.commit({"src/app.py": AGAIN})
    theirs.push({"other.txt": "x"})
    mine.git("pull", "--quiet", "--rebase", "origin", "main")
    mine.git("push", "--quiet", "origin", "feature")
    mine.git("branch", "--quiet", "--force", "main", "origin/main")
    theirs.git("fetch", "--quiet", "origin")

    merge(mine)
    theirs.pull()

    assert found(theirs, NEW) == found(teammate, NEW) == [(NEW, "stale")]


@pytest.mark.parametrize("route", ["main", "feature"])
def test_the_authors_unrelated_edit_does_not_land_an_abandoned_change(mine, theirs, teammate, slug, route):
    mine.branch("feature")
    mine.commit({"src/app.py": DELETED})
    mine.tool("archive_memory", slug=slug)
    mine.switch("main")
    mine.git("branch", "--quiet", "-D", "feature")

    if route == "main":
        mine.push({"src/app.py": AGAIN})
    else:  # a new branch of the same name
        mine.branch("feature")
        mine.commit({"src/app.py": AGAIN})
        mine.git("push", "--quiet", "origin", "feature")
        merge(mine)
    theirs.pull()

    assert found(theirs) == found(mine) == found(teammate) == [(OLD, "stale")]
    assert [change["action"] for change in teammate.get(slug)["pending"]] == ["archive"]


def test_an_abandoned_branch_loses_nothing_when_someone_else_edits_the_code(mine, theirs, teammate, slug):
    mine.branch("feature")
    mine.commit({"src/app.py": DELETED})
    mine.tool("archive_memory", slug=slug)
    mine.switch("main")
    assert found(mine) == [(OLD, "trusted")]
    mine.write({"src/app.py": EDITED})
    assert found(mine) == [(OLD, "stale")]

    theirs.write({"src/app.py": AGAIN})
    theirs.git(
        "commit", "--quiet", "--all", "--message", "Other work", "--author", "Other <other@example.com>"
    )
    theirs.push()

    assert found(theirs) == found(teammate) == [(OLD, "stale")]


def test_two_branches_keep_their_own_wordings_and_each_lands_with_its_code(mine, theirs, teammate, slug):
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    revise(mine)
    theirs.branch("other")
    theirs.commit({"src/app.py": AGAIN})
    revise(theirs, "Retry answers stopped")
    titles = [reader.get(slug)["title"] for reader in (mine, theirs, teammate)]
    assert titles == [NEW, "Retry answers stopped", OLD]

    merge(mine)
    mine.sync()
    mine.push({"later.txt": "x"})
    mine.sync()
    assert (found(teammate, NEW), len(teammate.get(slug)["pending"])) == ([(NEW, "trusted")], 1)
    assert found(theirs, "stopped") == [("Retry answers stopped", "trusted")]

    theirs.git("pull", "--quiet", "--rebase", "--strategy-option", "theirs", "origin", "main")
    theirs.git("push", "--quiet", "origin", "HEAD:main")
    theirs.sync()
    assert found(teammate, "stopped") == [("Retry answers stopped", "trusted")]


@pytest.mark.parametrize("synced_between", [True, False])
def test_one_branchs_title_never_gets_another_branchs_body(mine, theirs, teammate, slug, synced_between):
    body = mine.get(slug)["body"]
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    revise(mine)
    theirs.branch("other")
    theirs.commit({"src/app.py": AGAIN})
    revise(theirs, "Retry answers stopped", body=None)

    merge(mine)
    if synced_between:
        mine.sync()
    theirs.git("pull", "--quiet", "--rebase", "--strategy-option", "theirs", "origin", "main")
    theirs.git("push", "--quiet", "origin", "HEAD:main")
    theirs.sync()

    memory = teammate.get(slug)
    assert (memory["title"], memory["body"], memory["trust"]) == ("Retry answers stopped", body, "trusted")


def test_new_words_alone_wait_too_and_confirming_them_leaves_the_old_ones_be(mine, theirs, teammate, slug):
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    revise(mine, anchors=None)
    assert found(mine, NEW) == [(NEW, "stale")]
    mine.tool("confirm_memory", slug=slug)
    assert (found(mine, NEW), found(theirs)) == ([(NEW, "trusted")], [(OLD, "trusted")])

    merge(mine)
    mine.sync()

    assert found(teammate, NEW) == [(NEW, "trusted")]
    behind = theirs.get(slug)
    assert (behind["title"], state(behind), behind["previous_wording"]["title"]) == (NEW, "behind", OLD)


@pytest.mark.parametrize("when", ["on the branch", "after the merge"])
def test_the_old_code_never_verifies_words_that_were_written_for_the_new(mine, theirs, teammate, slug, when):
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    if when == "on the branch":
        revise(mine, anchors=None)
    merge(mine)
    mine.sync()
    if when == "after the merge":
        teammate.call("revise_memory", slug=slug, expected_version=1, title=NEW)

    behind = theirs.get(slug)
    assert (behind["title"], state(behind), behind["previous_wording"]["title"]) == (NEW, "reworded", OLD)
    assert found(mine, NEW) == [(NEW, "stale")]
    mine.push({"src/app.py": APP})
    assert found(mine, NEW) == found(teammate, NEW) == [(NEW, "unverified")]

    if when == "on the branch":
        mine.tool("restore_memory", slug=slug, version=1)
    else:
        mine.tool("confirm_memory", slug=slug)
    assert theirs.get(slug)["trust"] == "trusted"


def test_words_for_later_code_stay_unverified_through_restores_and_an_export(
    mine, theirs, owner, slug, make_team, make_clone, tmp_path
):
    def state_after_import():
        other = make_clone(make_team().owner)
        other.write({"src/app.py": APP})
        assert mine.stoat("export", tmp_path / "all.jsonl").returncode == 0
        imported = other.stoat("import", tmp_path / "all.jsonl")
        assert imported.returncode == 0, imported.stdout
        return other.state(slug)

    def state_after_restoring(version):
        owner.call("restore_memory", slug=slug, version=version)
        return theirs.state(slug)

    mine.push({"src/app.py": EDITED})
    mine.sync()
    owner.call("revise_memory", slug=slug, expected_version=1, title=NEW)
    assert state_after_import() == "reworded"
    assert (state_after_restoring(1), state_after_restoring(2)) == ("valid", "reworded")

    revise(mine, "With new anchors")
    assert (state_after_restoring(2), state_after_import()) == ("reworded", "reworded")
    assert (state_after_restoring(1), state_after_import()) == ("valid", "valid")


def test_a_new_title_from_the_command_keeps_the_branchs_own_body(mine, slug):
    mine.commit({"src/app.py": EDITED})
    revise(mine, body="Explained at length.")

    mine.stoat("revise", slug, "--title", "Another title")

    assert [mine.get(slug)[name] for name in ("title", "body")] == ["Another title", "Explained at length."]


def test_a_revision_for_a_constant_that_the_code_uses_waits(mine, theirs, teammate, slug):
    mine.write({"src/app.py": APP.replace("LIMIT = 3", "LIMIT = 5")})
    revise(mine)
    assert (mine.get(slug)["title"], theirs.get(slug)["title"]) == (NEW, OLD)

    mine.push()
    mine.sync()

    assert teammate.get(slug)["title"] == NEW


def test_what_has_nothing_to_do_with_the_branch_acts_at_once(mine, teammate, slug):
    greeting, readme = mine.record("src/app.py#greet", title="Hi"), mine.record("README.md", title="Make")
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED, "new.py": "X = 1\n"})
    own = mine.record("new.py", title="Only here")

    mine.tool("revise_memory", slug=greeting, expected_version=1, title="Hello")
    mine.tool("revise_memory", slug=slug, expected_version=1, tags=["loops"])
    mine.tool("archive_memory", slug=readme)
    mine.tool("archive_memory", slug=own)
    mine.tool("archive_memory", slug=slug, everywhere=True)

    assert (teammate.get(greeting)["title"], teammate.get(slug)["tags"]) == ("Hello", ["loops"])
    assert all(teammate.get(one)["archived"] for one in (readme, own, slug))


def test_restoring_takes_a_pending_change_back(mine, slug):
    mine.branch("feature")
    mine.commit({"src/app.py": EDITED})
    revise(mine)
    mine.tool("archive_memory", slug=slug)

    mine.tool("restore_memory", slug=slug)
    assert found(mine, NEW) == [(NEW, "trusted")]
    mine.tool("restore_memory", slug=slug, version=1)
    assert found(mine) == [(OLD, "stale")]


def test_a_mistaken_confirmation_of_a_pending_revision_can_be_withdrawn(mine, slug):
    mine.commit({"src/app.py": EDITED})
    revise(mine, anchors=None)
    mine.tool("confirm_memory", slug=slug)

    assert mine.stoat("confirm", slug, "--withdraw").returncode == 0

    assert found(mine, NEW) == [(NEW, "stale")]
