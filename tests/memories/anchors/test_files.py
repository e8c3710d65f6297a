"""What can happen to anchored files."""

import shutil

import pytest

from tests.support.clones import APP, EDITED, RETRY, state

TWIN = "def check(value):\n    return value > 0\n"


def place(clone, slug):
    [anchor] = clone.get(slug)["anchors"]
    return anchor["state"], anchor["moved_to"]


def test_line_endings_and_a_byte_order_mark_change_nothing(mine):
    slug = mine.record("src/app.py", RETRY, "src/app.py#L4-L8")
    for content in (APP.replace("\n", "\r\n").encode(), APP.encode("utf-8-sig"), APP.encode("utf-16")):
        mine.write({"src/app.py": content})
        assert [anchor["state"] for anchor in mine.get(slug)["anchors"]] == ["valid"] * 3


def test_reformatting_and_comments_leave_a_symbol_valid(mine):
    slug = mine.record(RETRY)

    mine.write({"src/app.py": APP.replace('"done"', "(\n'done'  # at last\n)")})

    assert mine.state(slug) == "valid"


def test_small_edits_that_change_meaning_are_changes(mine):
    edits = {
        "text.py": ("def f():\n    return 'no\\n'\n", "def f():\n    return 'yes\\n'\n"),
        "dedent.py": (
            "def f(a):\n    if a:\n        g()\n        h()\n",
            "def f(a):\n    if a:\n        g()\n    h()\n",
        ),
        "tuple.py": ("def f(a):\n    return (a,)\n", "def f(a):\n    return (a)\n"),
    }
    mine.commit({name: before for name, (before, _) in edits.items()})
    slug = mine.record(*(f"{name}#f" for name in edits))

    mine.write({name: after for name, (_, after) in edits.items()})

    assert [anchor["state"] for anchor in mine.get(slug)["anchors"]] == ["changed"] * 3


@pytest.mark.parametrize("becomes", ["directory", "loop", "link out", "folder link out"])
def test_a_file_that_is_no_longer_a_plain_file_is_missing(mine, tmp_path, becomes):
    slug, other = mine.record("src/app.py"), mine.record("README.md", title="Other")
    file = mine.folder / "src/app.py"
    shutil.move(file, tmp_path / "app.py")  # would be valid, if it were read
    if becomes == "directory":
        file.mkdir()
    elif becomes == "folder link out":
        file.parent.rmdir()
        file.parent.symlink_to(tmp_path)
    else:
        file.symlink_to(file if becomes == "loop" else tmp_path / "app.py")

    assert (mine.state(slug), mine.state(other)) == ("missing", "valid")


def test_a_deleted_function_is_missing_although_its_twin_remains(mine):
    mine.commit({"a.py": TWIN, "b.py": TWIN})
    slug = mine.record("a.py#check")

    mine.write({"a.py": "x = 1\n"})
    assert place(mine, slug) == ("missing", None)
    mine.git("mv", "b.py", "c.py")
    assert place(mine, slug) == ("missing", None)


@pytest.mark.parametrize("selector", ["", "#retry", "#L4-L8"])
def test_a_renamed_file_is_moved_before_and_after_the_commit(mine, make_clone, teammate, selector):
    slug = mine.record(f"src/app.py{selector}")

    (mine.folder / "src/app.py").rename(mine.folder / "core.py")

    assert place(mine, slug) == ("moved", f"core.py{selector}")
    mine.push()
    assert place(make_clone(teammate), slug) == ("moved", f"core.py{selector}")
    assert mine.get(slug)["integrity"] == 1


@pytest.mark.parametrize("selector", ["", "#retry"])
def test_what_moved_and_was_edited_is_changed_and_confirming_adopts_the_new_place(mine, selector):
    slug = mine.record(f"src/app.py{selector}")
    (mine.folder / "src/app.py").unlink()
    mine.write({"lib/core.py": EDITED})

    [anchor] = mine.get(slug)["anchors"]
    assert (anchor["state"], anchor["moved_to"]) == ("changed", f"lib/core.py{selector}")
    assert f"+++ lib/core.py{selector}" in anchor["diff"]
    assert '+    return "failed"' in anchor["diff"]

    mine.tool("confirm_memory", slug=slug)
    [anchor] = mine.get(slug)["anchors"]
    assert (anchor["state"], anchor["target"]) == ("valid", f"lib/core.py{selector}")


def test_a_function_that_was_cut_is_found_once_it_is_pasted_elsewhere(mine):
    mine.commit({"a.py": TWIN, "b.py": "x = 1\n"})
    slug = mine.record("a.py#check")
    mine.write({"a.py": ""})
    assert place(mine, slug) == ("missing", None)

    mine.write({"b.py": "x = 1\n" + TWIN})
    assert place(mine, slug) == ("moved", "b.py#check")

    mine.write({"b.py": "x = 1\n"})
    assert place(mine, slug) == ("missing", None)
    mine.commit({"c.py": TWIN})
    assert place(mine, slug) == ("moved", "c.py#check")


def test_a_deleted_file_is_found_once_an_edited_copy_appears(mine):
    slug = mine.record("src/app.py")
    (mine.folder / "src/app.py").unlink()
    assert place(mine, slug) == ("missing", None)

    mine.write({"unrelated.py": TWIN})
    assert place(mine, slug) == ("missing", None)
    mine.write({"core.py": EDITED})
    assert place(mine, slug) == ("changed", "core.py")


def test_a_line_range_is_found_again_by_its_content(mine):
    slug = mine.record("src/app.py#L4-L8")

    mine.write({"src/app.py": "import os\n" + APP})

    assert place(mine, slug) == ("moved", "src/app.py#L5-L9")


def test_a_pin_expires_when_the_dependency_moves_on(mine):
    mine.commit({"package.json": '{"dependencies": {"react": "18.2.0", "left-pad": "1.0.0"}}'})
    slug = mine.record("package.json#react")

    mine.write({"package.json": '{"dependencies": {"left-pad": "2.0.0", "react": "18.2.0"}}'})
    assert mine.state(slug) == "valid"
    mine.write({"package.json": '{"dependencies": {"react": "19.0.0"}}'})
    assert mine.state(slug) == "changed"


def test_a_binary_file_can_be_anchored(mine):
    mine.commit({"logo.png": b"\x89PNG\r\n\x00\x01"})
    slug = mine.record("logo.png")

    mine.write({"logo.png": b"\x89PNG\n\x00\x01"})

    memory = mine.get(slug)
    assert (state(memory), memory["anchors"][0]["diff"]) == ("changed", "A binary file has changed.")


@pytest.mark.parametrize("anchor", ["a.py", "a.py#L1-L3"])
def test_a_copy_that_was_there_all_along_never_stands_in_even_when_it_moves(mine, anchor):
    mine.write(dict.fromkeys(["a.py", "b.py"], TWIN + "x = 1\n"))
    slug = mine.record(anchor)

    (mine.folder / "a.py").unlink()
    (mine.folder / "b.py").rename(mine.folder / "c.py")

    assert place(mine, slug) == ("missing", None)


def test_a_stand_in_for_a_large_file_is_not_taken_for_a_change(mine, theirs):
    mine.write({"model.bin": b"\0real content"})
    slug = mine.record("model.bin")

    theirs.commit({"model.bin": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 13\n"})

    assert theirs.state(slug) == "filtered"


def test_a_line_that_sets_a_password_is_refused_since_its_hash_gives_it_away(mine):
    settings = "db:\n  password: hunter2\n  secret: ${DB_SECRET}\n  password_length: 12\n"
    mine.write({".env": "DB_PASSWORD=hunter2\n", "app.yml": settings})

    for anchor in (".env#L1", "app.yml#db.password"):
        refusal = mine.refusal("record_memory", title="Login", body="Login", kind="gotcha", anchors=[anchor])
        assert "could be guessed from its hash" in refusal
    assert mine.record("app.yml#db.secret", "app.yml#db.password_length", "app.yml#db")


def test_a_file_too_large_to_compare_is_still_judged(mine, monkeypatch):
    slug = mine.record("README.md")
    mine.write({"README.md": "# Another app\n"})
    monkeypatch.setattr("stoat_client.anchors.diffs.MAX_COMPARED_BYTES", 5)

    [anchor] = mine.get(slug)["anchors"]

    assert (anchor["state"], anchor["diff"]) == ("changed", "It has changed, and is too large to compare.")
