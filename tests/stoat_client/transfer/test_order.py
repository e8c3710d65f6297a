"""An import follows the order of each history, whatever its times say."""

import json

import pytest

from tests.stoat_client.transfer.test_round_trip import summary
from tests.stoat_server.administration.conftest import Administrator


def step(event_type, at, **arguments):
    return {"type": f"Memory{event_type}", "at": f"{at}-01-01T00:00:00Z", "arguments": arguments}


def line(slug, *later, at=2020):
    recorded = step("Recorded", at, title=slug, body="First", kind="gotcha", scope="global")
    return json.dumps({"stoat_export": 1, "slug": slug, "history": [recorded, *later]}) + "\n"


@pytest.fixture
def client(owner, make_checkout):
    return make_checkout(owner)


@pytest.fixture
def bring(client, owner, tmp_path):
    def import_lines(*lines):
        (tmp_path / "lines.jsonl").write_text("".join(lines))
        return summary(client, tmp_path / "lines.jsonl", owner)

    return import_lines


def test_the_edits_of_a_dated_note_survive_an_export(client, owner, outsider, tmp_path):
    for body, tag in (("First", "a"), ("Second", "a"), ("Third", "a"), ("Third", "b")):
        (client.folder / "note.md").write_text(f"---\ndate: 2021-03-04\ntags: [{tag}]\n---\n# Port\n{body}\n")
        summary(client, "note.md", owner)
    client.stoat("export", tmp_path / "all.jsonl")

    assert summary(client, tmp_path / "all.jsonl", outsider).startswith("1 added")
    assert summary(client, tmp_path / "all.jsonl", outsider).startswith("0 added, 0 updated, 1 already")
    assert [outsider.get("port")[name] for name in ("body", "tags", "version")] == ["Third", ["b"], 4]


def test_clocks_that_ran_backwards_or_ahead_change_nothing(bring, owner):
    revisions = [step("Revised", at, body=f"In {at}") for at in (2999, 2010, 2005)]
    # By their times, these links would form a cycle.
    link = {"relation": "supersedes", "target": "one"}
    passing = line("two", step("Linked", 2022, **link), step("Unlinked", 2023, **link))
    standing = step("Linked", 2021, relation="supersedes", target="two")

    assert bring(line("one", standing, *revisions), passing).endswith("0 skipped.")
    for known in (revisions, revisions[:1]):
        assert bring(line("one", standing, *known), passing).startswith("0 added, 0 updated, 2 already")
    assert [owner.get("one")[name] for name in ("body", "version")] == ["In 2005", 5]
    assert owner.get("two")["superseded_by"] == ["one"]


def test_a_later_export_corrects_what_the_team_left_alone_and_reports_the_rest(bring, owner):
    bring(line("tagged"), line("reworded"))
    owner.call("revise_memory", slug="tagged", expected_version=1, tags=["ours"])
    owner.call("revise_memory", slug="reworded", expected_version=1, body="Ours")
    later = [step("Revised", 2021, body="Theirs"), step("Confirmed", 2022, reason="Checked")]
    later.append(step("ConfirmationWithdrawn", 2023, withdraw=3))

    said = bring(line("tagged", *later), line("reworded", later[0]))

    assert "'reworded' has had its wording changed in Stoat" in said
    tagged = owner.get("tagged", include_history=True)
    assert (tagged["body"], tagged["tags"], owner.get("reworded")["body"]) == ("Theirs", ["ours"], "Ours")
    assert tagged["history"][-1]["data"]["confirmation"] == 4


def test_a_long_history_comes_in_bounded_pages_and_arrives_whole(client, owner, outsider, tmp_path):
    for slug in ("a", "long", "z"):
        owner.record(slug)
    for version in range(1, 15):
        owner.call("revise_memory", slug="long", expected_version=version, body=f"{version}{'😀' * 31_000}")

    page = owner.call("export_memories", after_version=0)
    assert (len(page["memories"]), page["next_version"], len(json.dumps(page)) < 1_500_000) == (2, 3, True)
    # A caller who does not expect a split history is never given part of one.
    assert [memory["slug"] for memory in owner.call("export_memories")["memories"]] == ["a"]
    assert owner.refusal("export_memories", after="a")["status"] == 413

    client.stoat("export", tmp_path / "all.jsonl")
    assert (
        summary(client, tmp_path / "all.jsonl", outsider) == "3 added, 0 updated, 0 already there, 0 skipped."
    )
    assert (outsider.get("long")["version"], outsider.get("long")["body"][:2]) == (15, "14")


def test_a_dry_run_counts_a_memory_whose_history_has_grown(bring, client, owner, tmp_path):
    bring(line("one"), line("two"))
    (tmp_path / "later.jsonl").write_text(line("one", step("Revised", 2021, body="Second")) + line("two"))

    said = client.stoat("import", tmp_path / "later.jsonl", "--dry-run").stdout

    assert ("Would update one" in said, "1 updated, 1 already" in said, owner.get("one")["version"]) == (
        True,
        True,
        1,
    )


@pytest.mark.parametrize("name", ["all.jsonl", "folder"])
def test_an_earlier_export_does_not_bring_a_redacted_memory_back(team, client, owner, tmp_path, name):
    slug = owner.record("The safe opens with the name of the cat")
    client.stoat("export", tmp_path / name)
    admin = Administrator(team, "admin")
    admin.call("POST", "redactions/", slug=slug, reason="Private", wait=0)
    team.work()

    assert "was redacted in Stoat" in client.stoat("import", tmp_path / name).stdout
    assert owner.refusal("get_memory", slug=slug)["status"] == 404
    assert client.stoat("export", tmp_path / name).stderr == ""
    assert [path for path in (tmp_path / name).glob("*") if "cat" in path.read_text()] == []


def test_an_export_deletes_only_unedited_files_of_redacted_memories(team, client, owner, outsider, tmp_path):
    folder, admin = tmp_path / "folder", Administrator(team, "admin")
    outsider.record("Theirs")
    client.stoat("export", folder, STOAT_TOKEN=outsider.token)
    slugs = [owner.record(title) for title in ("Plain", "Windows", "Edited")]
    owner.record("Zanzibarquux opens it")
    client.stoat("export", folder)
    (folder / "mine.md").write_text("Mine")
    (folder / "copy.md").write_bytes((folder / "plain.md").read_bytes())
    (folder / "windows.md").write_text((folder / "windows.md").read_text(), newline="\r\n")
    (folder / "edited.md").write_text((folder / "edited.md").read_text() + "My note\n")
    for target in [*({"slug": slug} for slug in slugs), {"secret": "Zanzibarquux"}]:
        receipt = admin.call("POST", "redactions/preview/", **target)["receipt"]
        admin.call("POST", "redactions/", **target, receipt=receipt, reason="Private", wait=0)
        team.work()

    done = client.stoat("export", folder)

    *kept, renamed, theirs = sorted(path.stem for path in folder.iterdir())
    assert (kept, renamed[:9], theirs) == (["copy", "edited", "mine"], "redacted-", "theirs")
    assert done.stderr.strip().endswith("redacted: copy.md, edited.md, theirs.md")


def test_a_note_outside_a_checkout_is_revised_by_an_edit_and_known_as_a_copy(client, owner, tmp_path):
    for name, body in (("note.md", "First"), ("note.md", "Second"), ("copy.md", "First")):
        (tmp_path / name).write_text(f"# Port\n{body}\n")
        summary(client, tmp_path / name, owner)

    assert [event["type"] for event in owner.events()] == ["MemoryRecorded", "MemoryRevised"]
    assert owner.get("port")["body"] == "Second"
