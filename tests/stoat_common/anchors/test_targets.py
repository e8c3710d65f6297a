import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stoat_client.fingerprints import InvalidTarget, Target, parse_target

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
segments = st.sampled_from(["src", "C#", "my docs", "é", ".github", "v1.2", "a..b", "L1"])
scraps = st.sampled_from([*"#/\\. :-\t\0\udc80aL10é", "..", ".py", ".git", "C:", "#L2"])


@pytest.mark.parametrize(
    "typed", ["src/a.py", "./src/a.py", "src\\a.py", "/repo/src/a.py", " src//b/../a.py\n", "src/a.py#"]
)
def test_every_spelling_of_a_path_is_one_anchor(typed):
    assert parse_target(typed, "/repo/") == Target("src/a.py")


def test_a_windows_path_matches_its_root_in_any_case():
    assert parse_target("c:\\Work\\repo\\src\\a.py#f", "C:/work/repo") == Target("src/a.py", "f")


@pytest.mark.parametrize(
    ("typed", "path", "selector"),
    [
        ("src/app.py#Flask.run", "src/app.py", "Flask.run"),
        ("README.md # Getting started ", "README.md", "Getting started"),
        ("docs/C#/intro.md", "docs/C#/intro.md", ""),
        ("docs/C#/intro.md#C# client", "docs/C#/intro.md", "C# client"),
        ("C#Samples/a.cs#A.F", "C#Samples/a.cs", "A.F"),
        ("notes#1.md", "notes#1.md", ""),
        ("go.mod#example.org/a/b", "go.mod", "example.org/a/b"),
        ("package.json#@scope/name", "package.json", "@scope/name"),
        ("Makefile#L3-4", "Makefile", "L3-L4"),
        (".env#L007-L7", ".env", "L7"),
    ],
)
def test_the_selector_starts_at_the_hash_sign_after_the_file_name(typed, path, selector):
    assert parse_target(typed) == Target(path, selector)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("../x", "outside the repository"),
        ("a/../../x", "outside the repository"),
        ("/repo/../x", "outside the repository"),
        ("/repository/x", "outside the repository"),
        ("D:\\x", "outside the repository"),
        ("https://example.org/a.py", "not a URL"),
        ("", "names no file"),
        ("#main", "names no file"),
        ("src/", "names no file"),
        (".git/config", "git's own"),
        ("a\0.py", "control character"),
        ("a.py#L0", "count from 1"),
        ("a.py#L9-L3", "first line first"),
        ("a" * 1001, "at most 1,000"),
    ],
)
def test_what_is_no_anchor_is_refused_with_the_cause(typed, cause):
    with pytest.raises(InvalidTarget, match=cause):
        parse_target(typed, "/repo")


@seeded
@given(st.lists(scraps, max_size=12).map("".join))
def test_any_text_is_refused_or_gets_a_stable_spelling_inside_the_repository(typed):
    try:
        target = parse_target(typed, "/a")
    except InvalidTarget:
        return
    assert parse_target(str(target)) == target
    assert not {"", ".", "..", ".git"} & set(target.path.split("/"))
    assert "\\" not in target.path


@seeded
@given(
    st.lists(segments, min_size=1, max_size=4),
    st.sampled_from(["", "./", "/my repo/", "x/../"]),
    st.sampled_from(["/", "\\", "//", "/./"]),
    st.sampled_from(["", "A.b", "C# a/b", "L1-L2", "a\\b"]),
)
def test_how_a_path_is_typed_never_changes_the_anchor(folders, start, separator, selector):
    typed = f"{start}{separator.join(folders)}.md#{selector}"
    assert parse_target(typed, "/my repo") == Target("/".join(folders) + ".md", selector)


def test_importing_the_package_loads_no_parser():
    code = "import sys, stoat_client.fingerprints; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "stoat_client.fingerprints.sources" in loaded
    assert not [name for name in loaded.split() if name.startswith(("tree_sitter", "yaml", "markdown_it"))]
