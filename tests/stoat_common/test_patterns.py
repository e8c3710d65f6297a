import subprocess

import pytest

from stoat_common.patterns import check_pattern, matches, may_match_in, names_folder

PATHS = [
    "a.ts",
    "a.test.ts",
    "web/a.ts",
    "web/src/b.test.ts",
    "api/web/c.py",
    "api/c.py",
    "webs/a.ts",
    "é/d.md",
]
PATTERNS = [
    "web",
    "web/",
    "/web",
    "*.ts",
    "/*.ts",
    "**/*.test.ts",
    "web/*.ts",
    "web/**",
    "api/**/c.py",
    "*/c.py",
    "?.ts",
    "[a-c].*",
    "[^a].*",
    "**/src",
    "**",
    "é",
    "web/**/**/*.ts",
]


def test_patterns_match_what_git_would_ignore(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for patterns in [*([pattern] for pattern in PATTERNS), ["*.ts", "!*.test.ts"]]:
        (tmp_path / ".gitignore").write_text("\n".join(patterns), "utf-8")
        asked = ["git", "check-ignore", "-z", "--stdin"]
        ignored = subprocess.run(
            asked, cwd=tmp_path, input="\0".join(PATHS).encode(), capture_output=True, check=True
        )

        assert [path for path in PATHS if matches(patterns, path)] == ignored.stdout.decode().split("\0")[
            :-1
        ], patterns


def test_braces_and_folders_with_brackets_mean_what_people_expect():
    assert matches(["src/*.{ts,tsx}"], "src/a.tsx")
    assert not matches(["src/*.{ts,tsx}"], "src/a.js")
    assert matches(["./app/[id]"], "app/[id]/page.tsx")


@pytest.mark.parametrize(
    ("patterns", "is_possible", "is_named"),
    [
        (["packages/web"], True, True),
        (["web"], True, True),
        (["packages/*/src/**/*.ts"], True, True),
        (["*.ts"], True, False),
        (["packages/api"], False, False),
        (["packages", "!packages/web"], False, False),
    ],
)
def test_a_folder_is_named_possible_or_ruled_out(patterns, is_possible, is_named):
    assert (may_match_in(patterns, "packages/web"), names_folder(patterns, "packages/web")) == (
        is_possible,
        is_named,
    )


def test_patterns_that_make_a_regular_expression_backtrack_for_ever_are_answered():
    assert not matches(["*a" * 90 + "*b", "**/a/" * 39 + "b"], "/".join(["a" * 250, *["a"] * 200]))


@pytest.mark.parametrize("pattern", ["../other", "C:/work", "~/work", "src\\app", "!", "/", "{a,b}" * 30])
def test_a_pattern_that_cannot_be_meant_is_refused(pattern):
    with pytest.raises(ValueError, match=r"must|alternatives"):
        check_pattern(pattern)
