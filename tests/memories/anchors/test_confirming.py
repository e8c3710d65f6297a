import json

from tests.support.clones import APP, EDITED, RETRY
from tests.support.teams import WEB


def test_edit_confirm_commit_is_trusted_after_the_confirm_and_after_the_commit(mine, theirs):
    slug = mine.record(RETRY)
    mine.write({"src/app.py": EDITED})

    assert mine.stoat("confirm", slug, "--reason", "Still three.").stdout == f"{slug} is at version 2.\n"

    assert mine.get(slug)["trust"] == "trusted"
    mine.push()
    theirs.pull()
    assert mine.get(slug)["trust"] == theirs.get(slug)["trust"] == "trusted"


def test_a_confirmation_is_on_the_record_once_with_who_and_at_which_commit(mine, theirs, owner, teammate):
    slug = mine.record(RETRY)
    commit = theirs.commit({"src/app.py": EDITED})

    versions = [theirs.tool("confirm_memory", slug=slug, reason="Checked.")["version"] for _ in range(2)]

    event = owner.get(slug, include_history=True)["history"][-1]
    assert versions == [2, 2]
    assert (event["type"], event["actor"]["person"]) == ("MemoryConfirmed", teammate.email)
    assert event["data"] == {
        "slug": slug,
        "reason": "Checked.",
        "anchors": [RETRY],
        "commit": commit,
        "branch": "main",
    }


def test_two_release_branches_each_keep_their_baseline(mine):
    slug = mine.record(RETRY)
    mine.branch("release-2")
    mine.commit({"src/app.py": EDITED})
    mine.tool("confirm_memory", slug=slug)

    assert (mine.state(slug), mine.get(slug)["judged"]["baseline"]) == ("valid", 2)
    mine.switch("main")
    assert (mine.state(slug), mine.get(slug)["judged"]["baseline"]) == ("valid", 1)
    mine.write({"src/app.py": APP.replace("gave up", "stopped")})
    assert mine.state(slug) == "changed"


def test_halves_of_two_baselines_do_not_add_up_to_trust(mine):
    slug = mine.record(RETRY, "src/app.py#greet")
    mine.commit({"src/app.py": EDITED.replace("Hello", "Hi")})
    mine.tool("confirm_memory", slug=slug)

    mine.write({"src/app.py": EDITED})

    assert (mine.get(slug)["trust"], mine.get(slug)["integrity"]) == ("stale", 0.5)


def test_confirming_new_words_retires_the_baselines_of_the_old(mine):
    slug = mine.record(RETRY)
    mine.push({"src/app.py": EDITED})
    mine.tool("revise_memory", slug=slug, expected_version=1, body="It now says failed.")
    mine.tool("confirm_memory", slug=slug)

    mine.commit({"src/app.py": APP})

    assert mine.state(slug) == "changed"


def test_a_mistaken_confirmation_can_be_withdrawn(mine):
    slug = mine.record(RETRY)
    mine.push({"src/app.py": EDITED})
    mine.tool("revise_memory", slug=slug, expected_version=1, body="Other words.")
    confirmation = mine.tool("confirm_memory", slug=slug)["version"]

    assert json.loads(mine.stoat("confirm", slug, "--withdraw", "--json").stdout)["version"] == 4

    assert mine.state(slug) == "changed"
    assert mine.tool("confirm_memory", slug=slug, withdraw=confirmation)["version"] == 4
    assert "This memory's are: 3" in mine.refusal("confirm_memory", slug=slug, withdraw=1)
    assert "no confirmation to withdraw" in mine.stoat("confirm", slug, "--withdraw").stderr
    mine.write({"src/app.py": APP})
    assert mine.state(slug) == "reworded"  # the first baseline is back, but these words are not its own
    mine.tool("restore_memory", slug=slug, version=1)
    assert mine.state(slug) == "valid"


def test_a_memory_whose_code_is_gone_cannot_be_confirmed(mine):
    slug = mine.record(RETRY, "README.md")
    mine.write({"src/app.py": "x = 1\n"})

    assert f"{RETRY} is gone. Revise" in mine.refusal("confirm_memory", slug=slug)
    assert mine.get(slug)["version"] == 1


def test_a_teammate_is_not_told_to_archive_a_memory_that_awaits_its_merge(mine, theirs):
    mine.write({"new.py": "x = 1\n"})
    slug = mine.record("new.py")

    assert theirs.refusal("confirm_memory", slug=slug).endswith("pull it, or switch to its branch.")


def test_a_checkout_of_another_repository_cannot_confirm_even_with_the_same_files(mine, make_clone, owner):
    slug = mine.record(RETRY, scope="global")
    web = make_clone(owner, url=f"https://{WEB}")

    assert "in a checkout of github.com/acme/api" in web.refusal("confirm_memory", slug=slug)


def test_immutable_and_unanchored_memories_can_be_confirmed_but_not_archived_ones(mine):
    immutable, plain = mine.record(RETRY, immutable=True), mine.record(title="Plain")

    assert [mine.tool("confirm_memory", slug=slug)["version"] for slug in (immutable, plain)] == [2, 2]
    assert mine.get(plain)["trust"] == "unanchored"
    mine.tool("archive_memory", slug=immutable)
    assert "Restore it first" in mine.refusal("confirm_memory", slug=immutable)
