import json
import shutil

import pytest

from stoat_client.anchors.baselines import hash_anchors
from stoat_client.git import find_checkout
from tests.support.clones import APP, EDITED, RETRY, Clone, state
from tests.support.teams import API


def test_every_spelling_of_a_path_is_one_anchor(mine, tmp_path):
    (tmp_path / "link").symlink_to(mine.folder)
    absolute = [str(mine.folder / "src/app.py"), str(tmp_path / "link/src/app.py")]

    slug = mine.record("src/app.py", "./src/app.py", "src\\app.py", " src//app.py", *absolute)

    assert [anchor["target"] for anchor in mine.get(slug)["anchors"]] == ["src/app.py"]


def test_what_cannot_be_anchored_is_refused_with_the_cause_and_nothing_is_stored(mine, owner, tmp_path):
    (tmp_path / "private.txt").write_text("private\n")
    (mine.folder / "out.txt").symlink_to(tmp_path / "private.txt")
    (mine.folder / "config").symlink_to(".git/config")
    causes = {
        "../x": "outside the repository",
        str(tmp_path / "private.txt"): "outside the repository",
        "out.txt": "leads out of the repository",
        "config": "git's own files",
        "src": "is a folder, and an anchor names one file. For a folder or a pattern, use applies_to",
        "src/*.py": "use applies_to",
        "app.py": "Nearest: src/app.py",
        "src/app.py#retyr": "Nearest: retry",
        "src/app.py#L90-L99": "has no line 99",
        "src/app\0.py": "control character",
        "/src/app\0.py": "control character",
        "x" * 300: "There is no file",
        "": "names no file",
    }
    for anchor, cause in causes.items():
        refusal = mine.refusal(
            "record_memory", title="A", body="B", kind="todo", anchors=["README.md", anchor]
        )
        assert refusal.startswith("anchors: ")
        assert cause in refusal
    assert "at most 50" in mine.refusal("record_memory", anchors=["README.md"] * 51)
    assert "list of strings" in mine.refusal("record_memory", anchors=[{"path": "README.md"}])
    assert owner.events() == []


def test_a_path_that_could_be_either_of_two_files_is_refused(mine):
    mine.commit({"src/README.md": "# Source\n"})

    refusal = mine.refusal("record_memory", anchors=["README.md"], workdir="src")

    assert "README.md or src/README.md" in refusal
    anchors = mine.get(mine.record("./README.md", "../README.md", workdir="src"))["anchors"]
    assert [anchor["target"] for anchor in anchors] == ["src/README.md", "README.md"]


def test_anchors_may_arrive_as_json_in_a_string(mine):
    slug = mine.tool("record_memory", title="A", body="B", kind="todo", anchors=json.dumps([RETRY]))["slug"]

    assert mine.state(slug) == "valid"


def test_a_link_inside_the_repository_anchors_the_file_that_it_leads_to(mine):
    (mine.folder / "AGENTS.md").symlink_to("README.md")

    assert mine.get(mine.record("AGENTS.md#Install"))["anchors"][0]["target"] == "README.md#Install"


def test_an_anchor_with_no_client_gets_the_normal_spelling_too(owner):
    slug = owner.record(repository=API, anchors=["f.py:39-55", "f.py#L39-L55", "f.py::A::b lacks c:1"])

    assert [anchor["target"] for anchor in owner.get(slug)["anchors"]] == [
        "f.py#L39-L55",
        "f.py#A.b lacks c:1",
    ]


def test_odd_file_names_are_only_names(mine, theirs):
    names = ["--output=x", "*.py", ":(top)a.txt", "docs/C#/José Díaz.md", "a[1].txt", "@{1}"]
    mine.push({name: f"about {name}\n" for name in names})
    slug = mine.record(*names)
    theirs.pull()
    theirs.commit(dict.fromkeys(names, "other\n"))

    assert [anchor["state"] for anchor in theirs.get(slug)["anchors"]] == ["changed"] * len(names)
    assert theirs.git("status", "--porcelain", "--ignored") == ""


def test_the_same_record_twice_is_one_memory_but_other_anchors_are_not_dropped(mine):
    first = mine.record(RETRY)

    assert mine.record(RETRY) == first
    assert mine.record("README.md") != first


def test_revising_only_the_tags_or_the_words_leaves_a_stale_memory_stale(mine):
    slug = mine.record(RETRY)
    mine.write({"src/app.py": EDITED})

    mine.tool("revise_memory", slug=slug, expected_version=1, tags=["retry"])
    assert mine.get(slug)["trust"] == "stale"
    mine.tool("revise_memory", slug=slug, expected_version=2, body="Other words.")
    assert mine.get(slug)["trust"] == "stale"


def test_revising_the_anchors_replaces_every_baseline(mine):
    slug = mine.record(RETRY)
    mine.push({"src/app.py": EDITED})

    mine.tool("revise_memory", slug=slug, expected_version=1, anchors=[RETRY])
    assert mine.get(slug)["trust"] == "trusted"
    mine.write({"src/app.py": APP})
    assert mine.get(slug)["trust"] == "stale"
    mine.push()
    mine.tool("revise_memory", slug=slug, expected_version=2, anchors=[])
    assert mine.get(slug)["trust"] == "unanchored"


def test_anchors_given_without_a_client_are_unverified_until_confirmed(mine, owner):
    slug = owner.record("Retry gives up", anchors=["./src/app.py#retry"], repository=API)

    for reply in (mine.tool("recall", query="retry"), owner.call("recall", query="retry", repository=API)):
        assert (reply["status"], state(reply["results"][0])) == ("FALLBACK_REQUIRED", "no_baseline")
    assert "stoat confirm" in owner.refusal("confirm_memory", slug=slug)["detail"]

    mine.tool("confirm_memory", slug=slug)

    assert mine.get(slug)["trust"] == owner.get(slug)["trust"] == "trusted"


def test_the_server_refuses_bad_anchors_and_baselines_by_field(mine, owner):
    [good] = hash_anchors(find_checkout(mine.folder), [RETRY])["baselines"]

    def with_fingerprints(**changes):
        [anchor] = good["anchors"]
        return {**good, "anchors": [{**anchor, "fingerprints": anchor["fingerprints"] | changes}]}

    bad = [
        ({"anchors": ["../x"]}, "anchors.0"),
        ({"anchors": [f"a/{owner.token}"]}, "anchors.0"),
        ({"anchors": ["a\u200b.py"]}, "anchors.0"),
        ({"anchors": ["README.md"], "baselines": [good]}, "baselines"),
        ({"baselines": [{**good, "commit": "--output=x"}]}, "baselines.0.commit"),
        ({"baselines": [with_fingerprints(path="../x")]}, "baselines.0.anchors.0"),
        ({"baselines": [with_fingerprints(twins=7)]}, "baselines.0.anchors.0"),
    ]
    for arguments, field in bad:
        record = {
            "title": "A",
            "body": "B",
            "kind": "todo",
            "scope": "global",
            "anchors": [RETRY],
            **arguments,
        }
        assert owner.refusal("record_memory", **record)["field"] == field
    assert mine.state(owner.record(anchors=[RETRY], baselines=[good])) == "valid"


def test_a_repository_with_no_remote_is_asked_for_a_name(mine):
    mine.git("remote", "remove", "origin")
    assert "git config stoat.repository" in mine.refusal("record_memory", anchors=[RETRY])
    assert "git config stoat.repository" in mine.stoat("sync").stderr

    mine.git("config", "stoat.repository", "acme/local")
    slug = mine.record(RETRY)

    assert mine.state(slug) == "valid"
    mine.write({"src/app.py": EDITED})
    assert mine.state(slug) == "changed"


def test_a_remote_that_is_a_local_path_is_said_to_give_no_name(mine):
    mine.git("remote", "set-url", "origin", "/srv/git/api.git")

    assert "a local path gives no name" in mine.refusal("record_memory", anchors=[RETRY])


def test_anchors_outside_any_checkout_are_refused(mine):
    shutil.rmtree(mine.folder / ".git")

    assert "hashed in a git checkout" in mine.refusal("record_memory", anchors=[RETRY])


def test_a_repository_with_no_commit_yet_can_be_anchored(owner, tmp_path_factory):
    fresh = Clone(tmp_path_factory.mktemp("fresh"), owner, tmp_path_factory.mktemp("home"))
    fresh.git("init", "--quiet")
    fresh.git("config", "stoat.repository", API)
    fresh.write({"src/app.py": APP})
    slug = fresh.record(RETRY)

    assert fresh.state(slug) == "valid"
    fresh.write({"src/app.py": EDITED})
    assert fresh.state(slug) == "changed"


def test_hashes_taken_earlier_as_for_a_queued_memory_are_not_taken_again(mine):
    taken = hash_anchors(find_checkout(mine.folder), [RETRY])
    mine.write({"src/app.py": EDITED})

    slug = mine.tool("record_memory", title="Later", body="Later", kind="todo", **taken)["slug"]

    assert mine.state(slug) == "changed"


@pytest.mark.parametrize(("path", "expected"), [("src/app.py", "changed"), ("gone.py", "missing")])
def test_an_import_that_is_known_to_be_outdated_arrives_stale_everywhere(mine, theirs, owner, path, expected):
    slug = owner.record(repository=API, **hash_anchors(find_checkout(mine.folder), [path], outdated=[path]))

    assert theirs.state(slug) == state(owner.get(slug)) == expected


def test_baselines_can_be_carried_to_another_team(mine, make_clone, owner, outsider):
    slug = mine.record(RETRY)
    mine.write({"src/app.py": EDITED})
    mine.tool("confirm_memory", slug=slug)
    exported = owner.call("get_baselines", slug=slug)

    copy = outsider.record(repository=API, **exported)

    assert outsider.call("get_baselines", slug=copy) == exported
    assert len(exported["baselines"]) == 2
    assert make_clone(outsider).get(copy)["trust"] == "trusted"
