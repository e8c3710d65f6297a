"""`contains`, `lacks` and `is absent` on files given as text."""

import pytest

from stoat_client.fingerprints import InvalidTarget, Unanchorable
from stoat_common.anchors.conditions import parse_anchor
from tests.support.fingerprints import baseline_of, edit, finding_after

PINS = '[project]\ndependencies = ["django>=5", "redis>=4"]\n'
# An anchor, its file, an edit that leaves it true, and one that does not.
CASES = [
    (
        "a.py#f contains lock(rows, wait=30)",
        "def f():\n    lock(rows, wait=30)\n",
        "def f():\n    log()\n    lock(\n        rows,  # all\n        wait = 30,\n    )\n",
        'def f():\n    """lock(rows, wait=30)"""\n    # lock(rows, wait=30)\n    lock(rows, wait=300)\n',
    ),
    (
        "a.py#f contains build( ... hook(",
        "def f(): build(a); hook(b)",
        "def f(): build(); log(); hook()",
        "def f(): hook(b); build(a)",
    ),
    (
        "a.js#f contains g( ... rest)",
        "function f() { g(...rest) }",
        "function f() { g(a, rest) }",
        "function f() { g() }",
    ),
    (
        "a.py#f contains wait=30",
        "def f(): go(wait=30)",
        "W = 30\ndef f(): go(wait=W)",
        "W = 3\ndef f(): go(wait=W)",
    ),
    (
        "a.go#f contains run(30)",
        "const W = 30\nfunc f() { run(W) }",
        "func f() { run(30) }",
        "const W = 3\nfunc f() { run(W) }",
    ),
    ("a.toml#v contains ^4.*", "v = '^4.1.0'", "v = '^4.12'", "v = '^40.1'"),
    (
        "go.mod#a.io/b contains v1.*",
        "require a.io/b v1.2.3",
        "require a.io/b v1.3.0",
        "require a.io/b v0.1.1",
    ),
    ("a.py#f contains go(30)", "def f(): go(30)", "W = 30\ndef f(): go(W)", "W = 30\ndef f(W=5): go(W)"),
    ("go.mod#go contains 1.24.*", "go 1.24", "go 1.24.3", "go 1.25.0"),
    ("a.toml#v contains 7.0.0", "v = '7.0.0'", "v = '=7.0.0'", "v = '7.0.0-RC1 7.0.0-1 7.0.0-a 7.0.0.dev1'"),
    ("a.toml#v contains 7.0", "v = '7.0'", "v = '7.0-slim'", "v = '7.0-SNAPSHOT'"),
    ("a.py#N contains 30", "N = 30", "N: int = 3_0", "N = 30.5 + 300"),
    (
        "a.py#f contains x = a + b",
        "def f(): x = a + b",
        "def f():\n  x = (\n a\n + b\n)",
        "def f(): x == a + b",
    ),
    ("a.py#S contains ', '", "S = ', '", 'S: str = ", "', 'S = ","'),
    ("a.py#f lacks sleep(", "def f(): go()", "def f(): asleep()  # sleep(1)", "def f(): time.sleep (1)"),
    ('a.py lacks "sleep("', "x = 1", "x = 2", "sleep(1)"),
    (
        "a.ts#f contains `get('a');`",
        "function f() { get('a'); }",
        'function f() { x(); get("a") }',
        "function f() {/* get('a') */}",
    ),
    ("a.js contains 'use client'", "'use client'", '"use client";\nx()', "// 'use client'"),
    ("a.json#a.b contains 30", '{"a": {"b": 30}}', '{"a": {"b": [30]}}', '{"a": {"b": 5}, "c": {"b": 30}}'),
    (
        "a.yml#b contains on: [x, z]",
        "b: {on: [x, z]}",
        "c: &c\n  on:\n  - x\n  - 'z'\nb: *c",
        "b: 1 # on: [x, z]",
    ),
    ("a.toml#b contains on = true", "[b]\non = true", "b = {on = true, x = 1}", "[b]\non = false"),
    (
        "pyproject.toml#redis contains >=4",
        PINS,
        PINS.replace("4", "4,<6"),
        PINS.replace("4", "3").replace("5", "4"),
    ),
    (
        "package.json#zod contains 3.1.0",
        '{"dependencies": {"zod": "3.1.0"}}',
        '{"dependencies": {"zod": "^3.1.0"}}',
        '{"dependencies": {"zod": "3.1.0-beta", "b": "3.1.0"}}',
    ),
    (
        "go.mod#a.io/b contains 1.2.3",
        "require a.io/b v1.2.3",
        "require (\n a.io/b v1.2.3\n)",
        "require a.io/b v1.2.30",
    ),
    ("a.md#Use contains run make", "# Use\nrun make", "# Use\nNow run\nmake.", "# Use\n<!-- run make -->"),
    (
        "Dockerfile contains https://a.io/",
        "ADD https://a.io/ .",
        "ADD \\\n https://a.io/ x",
        "# https://a.io/",
    ),
    ("A.vue lacks v-html", "<p/>", "<p/><!-- v-html --><script>\n// v-html\n</script>", "<p v-html='x'/>"),
    ("notes.xyz lacks TODO", "done", "TODOS", "# TODO"),
    ("a.py#run is absent", "class A: x = 1", "class A: rerun = 1", "class A:\n def run(self): pass"),
    ("a.rb#f lacks sleep(", "def f\n go\nend", "def f\n asleep\nend", "def f\n sleep 1\nend"),
    ("a.ts lacks fetch(", "go()", "go(fetch)", "fetch<User>(url)"),
    ("a.sql lacks DROP TABLE", "select 1;", "-- drop table a;", "drop table a;"),
    (
        "a.c contains lock(",
        "int a = lock();",
        "#if 1\nint a = lock();\n#endif",
        "#if 0\nint a = lock();\n#endif",
    ),
    ("a.yml#run contains lock", "run: lock", "run: |\n  # first\n  lock\n", "run: |\n  go\n  # lock\n"),
    *(
        (f"{name} contains lock", "#!/bin/sh\nlock", "#!/bin/sh\ngo\nlock", f"#!/bin/sh\n{comment}")
        for name, comment in {
            "a.ini": "; lock",
            "a.properties": "! lock",
            ".env.example": "#lock",
            "Dockerfile.prod": "# lock",
            "a.ps1": "<#\nlock\n#>",
            "a.html": "{# lock #}",
            "a.bat": "REM lock",
            "bin/run": "# lock",
        }.items()
    ),
    ("a.py#old is absent", "x = 1", "x = old()", "def old(): pass"),
    ("package.json#zod is absent", "{}", '{"name": "zod"}', '{"devDependencies": {"zod": "1"}}'),
]


@pytest.mark.parametrize(("anchor", "text", "harmless", "harmful"), CASES, ids=[case[0] for case in CASES])
def test_a_condition_survives_other_edits_and_is_refused_where_it_does_not_hold(
    anchor, text, harmless, harmful
):
    assert edit(anchor, text, harmless).state == "valid"
    assert edit(anchor, text, harmful).state == "changed"
    with pytest.raises(Unanchorable, match="does not hold"):
        baseline_of(anchor, {parse_anchor(anchor).place.path: harmful})


@pytest.mark.parametrize(
    ("anchor", "old", "new"),
    [
        ("a.py#f contains wait=30", "def f(): go(wait=30)", "def f(): go(wait=30 * 60)"),
        ("a.py#N contains 30", "N = 30", "N = -30"),
        ("a.py#f contains lock(", "def f(): lock()", "def f(): log('no lock() now')"),
        ("a.sh contains --force", "git push --force", "git push --force-with-lease"),
        ("a.sh contains cache", "build --cache", "build --no-cache"),
        ("Makefile#t contains -short", "t:\n\tgo -short\n", "t:\n\tgo -short=false\n"),
        ("requirements.txt#a contains 4.*", "a>=4.2,<5", "a>=3.2,<4.0"),
        ("requirements.txt#a contains 3.*", "a==3.1", "a==4.1; python_version>='3.9'"),
    ],
)
def test_a_quotation_fails_in_a_new_setting_that_changes_its_meaning(anchor, old, new):
    assert edit(anchor, old, new).state == "changed"
    assert edit(anchor, new, f"{new}\n# more").state == "valid"


@pytest.mark.parametrize(
    ("code", "state"),
    [
        ("def f(\n  tries: int | None = 3,\n  wait=1,\n): pass", "valid"),
        ("def f(tries=5, wait=3): pass", "changed"),
        (f"def f(tries):\n  {'log(); ' * 9}\n  wait = 3", "changed"),
    ],
)
def test_a_quotation_from_one_line_is_not_pieced_together_from_others(code, state):
    assert edit("a.py#f contains tries ... = 3", "def f(tries: int = 3): pass", code).state == state


def test_any_amount_of_code_may_come_between_quoted_steps():
    code = "def f():\n  build()\n  {}\n  push()"
    found = edit("a.py#f contains build( ... push(", code.format(""), code.format("log(); " * 30))
    assert found.state == "valid"


def test_the_date_of_a_timestamp_can_be_quoted():
    old, new = 'END = "2024-03-25T00:00:00Z"', 'END = "2024-03-26T00:00:00Z"'
    assert edit("a.py#END contains 2024-03-25", old, new).state == "changed"


def test_a_nested_function_is_refused_with_what_to_anchor():
    with pytest.raises(Unanchorable, match=r"#A\.f contains"):
        baseline_of("a.py#A.f.inner", {"a.py": "class A:\n  def f(self):\n    def inner(): pass"})


def test_only_an_edit_to_the_rest_of_the_part_is_changed_around():
    edits = ["def f():\n    go( )  # now\nx = 1", "def f(): go(); log()"]
    assert [edit("a.py#f contains go()", "def f(): go()", new).changed_around for new in edits] == [
        False,
        True,
    ]


@pytest.mark.parametrize(("code", "state"), [("go(); log()", "moved"), ("log()", "changed")])
def test_a_condition_follows_its_symbol_to_another_file(code, state):
    found = finding_after("a.py#f contains go()", {"a.py": "def f(): go()"}, {"b.py": f"def f(): {code}"})
    assert (found.state, str(found.moved_to)) == (state, "b.py#f")


def test_once_a_quotation_is_redacted_the_whole_part_counts():
    assert edit("a.py#f lacks REDACTED(", "def f(): pass", "def f(): secret()").state == "changed"


def test_a_symbol_that_is_gone_lacks_nothing():
    assert edit("a.py#f lacks go()", "def f(): pass", "x = 1").state == "missing"


@pytest.mark.parametrize("anchor", [f"a lacks {'x' * 201}", "a#L1 contains x", "a lacks \u200b"])
def test_a_malformed_condition_is_refused(anchor):
    with pytest.raises(InvalidTarget):
        parse_anchor(anchor)


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("Optional[str]", "str | None", "valid"),
        ("List[int]", "list[int]", "valid"),
        ("t.Dict[str, Union[None, int, List[a.B]]]", "dict[str, int | list[a.B] | None]", "valid"),
        ("Optional[Union[int, str]]", "None | int | str", "valid"),
        ("Optional[str]", "str", "changed"),
        ("List[int]", "list[str]", "changed"),
        ("Union[int, str]", "str | int", "changed"),
        ("Set[int]", "set[int]", "changed"),  # not from typing
        ("mine.List[int]", "mine.list[int]", "changed"),
    ],
)
def test_spellings_of_a_python_type_that_mean_the_same_are_the_same(old, new, state):
    code = "import typing as t\nfrom typing import List, Optional, Union\ndef f(a: {0}) -> {0}: b: {0} = a"
    assert edit("a.py#f", code.format(old), code.format(new)).state == state
    assert edit("a.py#f", code.format(new), code.format(old)).state == state
