"""Anchors as agents type them, resolved in a real checkout."""

import pytest

from stoat_client.anchors.baselines import hash_anchors
from stoat_client.errors import InvalidArgument
from stoat_client.git import find_checkout

CODE = """class A:
    def run(self):
        return 1

    def stop(self): ...


class B:
    def stop(self): ...
"""
FILES = {
    "src/f.py": CODE,
    "F.java": "class C { void m(String a) {} }\n",
    "my docs/a.md": "# Set up\n",
    "a.b:3": "a\n",
}
HOST = "https://github.com/acme/api"


@pytest.fixture
def clone(make_checkout):
    return make_checkout(None, FILES)


def stored(clone, *anchors):
    return hash_anchors(find_checkout(clone.folder), anchors)["anchors"]


def test_every_spelling_of_a_place_is_stored_as_one_anchor(clone):
    spellings = ["src/f.py::A::run", "src/f.py:A.run", "src/f.py#run", "src/f.py#A::run()", "src/f.py#A.run"]
    assert stored(clone, *spellings) == ["src/f.py#A.run"]
    assert stored(clone, "src/f.py:2-3", "F.java#C#m(String)", "a.b:3") == [
        "src/f.py#L2-L3",
        "F.java#C.m",
        "a.b:3",
    ]
    assert stored(clone, "src/f.py:run contains return") == ["src/f.py#A.run contains return"]
    with pytest.raises(InvalidArgument, match=r"could be A\.stop or B\.stop"):
        stored(clone, "src/f.py#stop")


def test_a_permalink_names_the_same_lines_where_they_are_now(clone):
    commit = clone.git("rev-parse", "HEAD")
    clone.git("update-ref", "refs/remotes/origin/fix/a", commit)
    clone.commit({"src/f.py": f"import a\n{CODE}"})
    links = [
        f"{HOST}/blob/{commit}/src/f.py#L2-L3",
        f"{HOST}/blob/fix/a/src/f.py?plain=1#L2C5-L3C9",
        f"{HOST}/-/blob/{commit[:8]}/src/f.py#L2-3",
        f"{HOST.replace('/acme', '/gitlab/acme')}/-/blob/{commit}/src/f.py#L2-3",
        f"{HOST}/src/{commit}/src/f.py#lines-2:3",
        f"{HOST}/src/commit/{commit}/src/f.py#L2-L3",
    ]
    assert stored(clone, *links) == ["src/f.py#L3-L4"]
    assert stored(clone, f"{HOST}/blob/main/my%20docs/a.md#set-up") == ["my docs/a.md#set-up"]

    clone.write({"src/f.py": CODE.replace("1", "2")})
    causes = {
        links[0]: "has changed since the linked commit",
        f"{HOST}/blob/{'0' * 40}/src/f.py#L2": "lacks the linked version",
        f"{HOST}-other/blob/main/src/f.py": "no link to a file of github.com/acme/api",
        f"{HOST.replace('/acme', '/group/acme')}/-/blob/main/src/f.py": "no link to a file",
        f"{HOST}/tree/main/src": "applies_to",
        f"{HOST}/blob/main/../x": "outside the repository",
    }
    for link, cause in causes.items():
        with pytest.raises(InvalidArgument, match=cause):
            stored(clone, link)
