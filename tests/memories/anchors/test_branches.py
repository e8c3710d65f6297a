"""Code that never reached a checkout has not drifted there; code that did, and was edited, has."""

import shutil

import pytest

from stoat_client.anchors.baselines import hash_anchors
from stoat_client.git import find_checkout
from tests.support.clones import APP, EDITED, RETRY, state
from tests.support.teams import API

NEW = "def charge(card):\n    return card.pay()\n"
CHARGE = "src/billing.py#charge"


@pytest.mark.parametrize(("file", "anchor"), [("src/billing.py", CHARGE), ("src/app.py", "src/app.py")])
def test_uncommitted_code_is_judged_for_its_author_and_awaits_merge_for_others(mine, theirs, file, anchor):
    mine.write({file: NEW})
    slug = mine.record(anchor)
    assert (mine.state(slug), theirs.state(slug)) == ("valid", "awaiting_merge")

    mine.write({file: NEW.replace("pay", "refund")})

    memory = mine.get(slug)
    assert state(memory) == "changed"
    assert "-    return card.pay()" in memory["anchors"][0]["diff"]
    shutil.rmtree(mine.home)
    assert "not in this clone's history" in mine.get(slug)["anchors"][0]["diff"]


def test_a_checkout_that_never_had_the_code_differs_from_one_that_deleted_it(mine, theirs):
    mine.push({"src/billing.py": NEW})
    slug = mine.record(CHARGE)
    assert theirs.state(slug) == "behind"
    theirs.git("fetch", "--quiet")
    assert (theirs.state(slug), theirs.get(slug)["trust"]) == ("behind", "unverified")

    theirs.pull()
    theirs.git("rm", "--quiet", "src/billing.py")

    assert theirs.state(slug) == "missing"


@pytest.mark.parametrize("committed", [False, True])
def test_an_edit_is_a_change_even_where_the_baselines_commit_is_unknown(mine, theirs, committed):
    mine.branch("feature")
    mine.commit({"other.txt": "other\n"})
    slug = mine.record(RETRY)

    (theirs.commit if committed else theirs.write)({"src/app.py": EDITED})

    assert theirs.state(slug) == "changed"


def test_amending_or_branching_with_an_edit_is_still_a_change(mine):
    mine.commit({"src/billing.py": NEW})
    amended = mine.record(CHARGE)
    mine.write({"src/billing.py": NEW.replace("pay", "refund")})
    mine.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    assert mine.state(amended) == "changed"

    mine.write({"src/app.py": EDITED})
    branched = mine.record(RETRY, title="Other")
    mine.branch("feature")
    mine.commit({"src/app.py": APP.replace("gave up", "stopped")})
    assert mine.state(branched) == "changed"


@pytest.mark.parametrize("recorded", ["before the commit", "after the commit"])
def test_switching_away_from_a_branch_is_no_drift(mine, recorded):
    mine.write({"src/app.py": EDITED})
    slug = mine.record(RETRY) if recorded == "before the commit" else None
    mine.branch("feature")
    mine.commit()
    slug = slug or mine.record(RETRY)

    mine.switch("main")
    assert mine.state(slug) == "awaiting_merge"
    mine.switch("feature")
    assert mine.state(slug) == "valid"


def test_going_back_in_history_is_behind_on_a_detached_head_or_a_branch(mine):
    mine.push({"src/app.py": EDITED})
    slug = mine.record(RETRY)

    mine.switch("HEAD~")
    assert (mine.state(slug), mine.get(slug)["judged"]["branch"]) == ("behind", None)
    mine.switch("main")
    assert mine.state(slug) == "valid"
    mine.git("reset", "--quiet", "--hard", "HEAD~")
    assert mine.state(slug) == "behind"


def test_a_branch_that_goes_back_to_older_code_awaits_its_merge(mine, theirs):
    mine.push({"src/app.py": EDITED})
    mine.branch("revert")
    mine.push({"src/app.py": APP})
    theirs.git("pull", "--quiet")

    assert theirs.state(mine.record(RETRY)) == "awaiting_merge"


@pytest.mark.parametrize("how", [["merge", "--no-ff"], ["merge", "--squash"], ["cherry-pick"]], ids=" ".join)
def test_a_memory_becomes_trusted_when_its_code_lands_and_can_drift_from_then_on(
    mine, make_clone, teammate, how
):
    mine.branch("feature")
    mine.commit({"src/billing.py": NEW})
    slug = mine.record(CHARGE)
    assert state(teammate.get(slug)) == "awaiting_merge"

    mine.switch("main")
    mine.commit({"other.txt": "other\n"})
    mine.git(*how, "feature")
    mine.push()
    mine.sync()
    assert teammate.get(slug)["trust"] == "trusted"

    mine.push({"src/billing.py": NEW.replace("pay", "refund")})
    memory = make_clone(teammate).get(slug)
    assert state(memory) == state(teammate.get(slug)) == "changed"
    assert "-    return card.pay()" in memory["anchors"][0]["diff"]


@pytest.mark.parametrize("how", [["merge", "--no-ff"], ["merge", "--squash"], ["cherry-pick"]], ids=" ".join)
def test_code_that_is_edited_again_before_it_lands_is_changed_for_everyone(mine, make_clone, teammate, how):
    mine.branch("feature")
    mine.commit({"feature.txt": "x", "src/billing.py": NEW})
    committed = mine.record(CHARGE, title="Committed")
    mine.write({"src/app.py": EDITED + "\n\n" + NEW.replace("charge", "bill"), "run.sh": "a\nb\nc\nd\n"})
    anchors = (RETRY, "src/app.py#bill", "run.sh", "run.sh#L2-L3")
    slugs = [committed, *(mine.record(anchor, title=anchor) for anchor in anchors)]
    again = APP.replace("gave up", "stopped") + "\n\n" + NEW.replace("charge", "bill").replace("pay", "send")
    mine.commit(
        {"src/app.py": again, "src/billing.py": NEW.replace("pay", "refund"), "run.sh": "a\nb\nx\nd\n"}
    )
    mine.switch("main")
    mine.commit({"other.txt": "other\n"})
    mine.git(*(["cherry-pick", "main..feature"] if how[0] == "cherry-pick" else [*how, "feature"]))
    mine.push()

    fresh = make_clone(teammate)

    for reader in (fresh, teammate, mine):
        assert [state(reader.get(slug)) for slug in slugs] == ["changed"] * 5
    assert fresh.stoat("check").returncode == 1


def test_other_work_in_the_same_file_or_on_an_older_branch_is_no_drift(mine, theirs):
    theirs.branch("release")
    theirs.commit({"src/app.py": APP.replace("done", "ok")})
    mine.push({"other.txt": "x"})
    mine.write({"src/app.py": EDITED})
    slug = mine.record(RETRY)
    theirs.git("fetch", "--quiet")
    assert theirs.state(slug) == "awaiting_merge"

    theirs.switch("main")
    theirs.pull()
    theirs.push({"src/app.py": APP.replace("Hello", "Hi").replace('"done"', "'done'")})

    assert theirs.state(slug) == "awaiting_merge"


def test_a_baseline_that_names_no_default_branch_is_overtaken_too(mine, theirs, owner):
    mine.write({"src/app.py": EDITED})
    taken = hash_anchors(find_checkout(mine.folder), [RETRY])
    del taken["baselines"][0]["anchors"][0]["fingerprints"]["default_tip"]
    slug = owner.record(repository=API, **taken)
    mine.push({"src/app.py": APP.replace("gave up", "stopped")})
    assert theirs.state(slug) == "awaiting_merge"

    theirs.pull()

    assert theirs.state(slug) == "changed"


def test_a_checkout_that_is_behind_a_revisions_code_is_also_shown_the_previous_wording(mine, theirs):
    slug = mine.record(RETRY, title="Retry says gave up")
    mine.push({"src/app.py": EDITED})
    mine.tool("revise_memory", slug=slug, expected_version=1, title="Retry says failed", anchors=[RETRY])

    memory = theirs.get(slug)

    assert (state(memory), memory["title"]) == ("behind", "Retry says failed")
    assert (memory["previous_wording"]["version"], memory["previous_wording"]["title"]) == (
        1,
        "Retry says gave up",
    )
    assert "| Retry says gave up" in theirs.stoat("show", slug).stdout
    assert "previous_wording" not in mine.get(slug)


def test_a_shallow_clone_tells_what_it_can_and_no_more(mine, make_clone, team):
    edited, intact = mine.record(RETRY), mine.record("src/app.py#greet", title="Greeting")
    mine.push({"src/app.py": EDITED})
    mine.push({"other.txt": "x"})
    shallow = make_clone(team.agent(access="read"), "--depth=1")
    assert (shallow.state(edited), shallow.state(intact)) == ("shallow_clone", "valid")

    shallow.write({"src/app.py": EDITED.replace("Hello", "Hi")})
    assert shallow.state(intact) == "changed"
    shallow.git("fetch", "--quiet", "--unshallow")
    assert shallow.state(edited) == "changed"


def test_a_sparse_checkout_does_not_take_what_it_left_out_for_deleted(mine, theirs):
    slug, readme = mine.record(RETRY), mine.record("README.md", title="Readme")
    theirs.git("sparse-checkout", "set", "docs")
    assert theirs.state(slug) == "sparse_checkout"

    mine.git("mv", "README.md", "src/README.md")
    mine.push()
    theirs.pull()
    assert theirs.state(readme) == "sparse_checkout"
    theirs.git("sparse-checkout", "disable")
    assert (theirs.state(slug), theirs.state(readme)) == ("valid", "moved")


def test_a_file_in_a_submodule_is_judged_only_where_it_is_checked_out(mine, theirs, make_checkout, owner):
    library = make_checkout(None, {"billing.py": NEW})
    mine.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", str(library.folder), "vendor")
    mine.push()
    theirs.pull()
    slug = mine.record("vendor/billing.py#charge")

    assert (mine.state(slug), theirs.state(slug), state(owner.get(slug))) == (
        "valid",
        "submodule",
        "submodule",
    )
    mine.write({"vendor/billing.py": NEW.replace("pay", "refund")})
    assert mine.state(slug) == "changed"


@pytest.mark.parametrize("old_code", ["at hand", "unknown"])
def test_a_baseline_from_another_grammar_gets_the_right_answer_or_none(mine, theirs, owner, old_code):
    original = APP
    if old_code == "unknown":
        mine.commit({"src/app.py": (original := EDITED)})
    taken = hash_anchors(find_checkout(mine.folder), [RETRY])
    fingerprints = taken["baselines"][0]["anchors"][0]["fingerprints"]
    fingerprints["fingerprint"] = f"python.0@0.1:{fingerprints['fingerprint'].split(':')[1]}:{'0' * 32}"
    slug = owner.record(repository=API, **taken)

    states = []
    for content in (
        original + "# more\n",
        original.replace('"done"', "'done'"),
        original.replace("done", "ok"),
    ):
        theirs.write({"src/app.py": content})
        states.append(theirs.state(slug))

    assert states == (
        ["valid", "valid", "changed"] if old_code == "at hand" else ["valid", *["other_grammar"] * 2]
    )
