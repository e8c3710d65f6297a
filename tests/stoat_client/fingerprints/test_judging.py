from dataclasses import replace

import pytest

from stoat_client.fingerprints import Baseline, compare, judge
from tests.support.fingerprints import baseline_of, edit, source

CODE = "def f():\n    return 'a'\n"
REFORMATTED, EDITED = CODE.replace("'", '"'), CODE.replace("'a'", "'b'")


def from_another_grammar(same_tree):
    baseline = baseline_of("a.py#f", {"a.py": CODE})
    _, text, meaning = baseline.fingerprint.split(":")
    return replace(baseline, fingerprint=f"python.1@99.0:{text}:{meaning if same_tree else 'other'}")


@pytest.mark.parametrize(
    ("same_tree", "now", "state"),
    [
        (False, CODE + "x = 1\n", "valid"),
        (True, REFORMATTED, "valid"),
        (False, REFORMATTED, "unverified"),
        (True, EDITED, "unverified"),
        (True, "x = 1\n", "missing"),
    ],
)
def test_another_grammar_gives_a_right_answer_or_unverified(same_tree, now, state):
    finding = judge(from_another_grammar(same_tree), source("a.py", now))
    assert (finding.state, finding.reason) == (state, "other_grammar" if state == "unverified" else None)


@pytest.mark.parametrize(
    ("then", "now", "state"),
    [(CODE, REFORMATTED, "valid"), (CODE + "x = 1\n", EDITED, "changed"), (EDITED, EDITED, "unverified")],
)
def test_the_anchored_code_from_history_settles_a_difference_of_grammars(then, now, state):
    earlier = {"a.py": source("a.py", then)}
    assert judge(from_another_grammar(False), source("a.py", now), before=earlier.get).state == state


def test_a_symbol_that_only_another_grammar_sees_is_unverified():
    assert (
        judge(from_another_grammar(False), source("a.py", "macro f\n".replace("macro", "#"))).state
        == "unverified"
    )


def test_a_baseline_from_a_newer_client_is_read_and_never_called_changed():
    stored = baseline_of("a.json#k", {"a.json": '{"k": 1}'}).to_json()
    newer = Baseline.from_json(stored | {"fingerprint": "json.2:other::more", "novelty": 1})
    assert judge(newer, source("a.json", '{"k": 1}')).state == "valid"
    assert judge(newer, source("a.json", '{"k": 1, "l": 2}')).state == "unverified"
    assert compare(stored["fingerprint"], newer.fingerprint) == "unknown"


def test_code_that_does_not_parse_is_compared_as_text():
    broken = "function f() {\n  a ~~ b;\n  return 'c';\n}\nfunction g() { return 'd' }\n"
    assert edit("a.ts#f", broken, "let x;\n" + broken).state == "valid"
    assert edit("a.ts#f", broken, broken.replace("'c'", "'e'")).state == "changed"
    assert edit("a.ts#g", broken, broken.replace("'d'", '"d";')).state == "valid"


def test_an_edit_is_seen_past_the_point_where_a_syntax_error_cut_a_symbol_short():
    broken = "function f() {\n  a() }\n  b()\n}\n"
    assert edit("a.js#f", broken, broken.replace("b()", "c()")).state == "changed"


@pytest.mark.parametrize(
    ("anchor", "old", "new"),
    [("a.json#k", '{"k": 1}', '{"k": 1,,'), ("a.py#f", CODE, "def f(((:\n"), ("a.py#f", CODE, b"\0")],
)
def test_a_part_of_a_file_that_no_longer_parses_is_unverified(anchor, old, new):
    finding = edit(anchor, old, new)
    assert (finding.state, finding.reason) == ("unverified", "unreadable")


@pytest.mark.parametrize(
    ("anchor", "code", "used"),
    [
        ("a.py#f", "N = 1\nM = 1\ndef g(): 1\ndef f(): return N + g() + other.M", ("N", "g")),
        ("a.py#A.f", "class A:\n N = 1\n def g(s): 1\n def f(self): return self.g() + N", ("A.g",)),
        ("a.py#f", "class A:\n N = 1\ndef f(): return A.N", ("A.N",)),
        ("a.py#f", "N = 1\ndef f(): return g(N=2)", ()),
        ("a.py#f", "N = Literal[1]\ndef f(a: N = None): ...", ("N",)),
        ("a.js#A.f", "const N = 1; class A { g() { 1 } f() { this.g({ N }) } }", ("A.g", "N")),
        ("a.js#f", "const N = 1; function f() { return { N: 2 } }", ()),
        ("a.go#T.f", "const N = 1\nfunc (t T) g() { x(1) }\nfunc (t T) f() { t.g(N) }\n", ("T.g", "N")),
        (
            "a.rs#T.f",
            "impl T { const N: u8 = 1; fn g() { 1 } fn f(&self) { self.g(Self::N) } }",
            ("T.g", "T.N"),
        ),
        ("A.java#A.f", "class A { int N = 1; int g() { x(1); } void f() { g(N); } }", ("A.g", "A.N")),
        ("A.cs#A.F", "class A { int N = 1; int G() => 1; void F() { this.G(N); } }", ("A.G", "A.N")),
        (
            "a.rb#A.B.f",
            "module A\nN = 1\nclass B\ndef g?() = 1\ndef f() = g?(N)\nend\nend",
            ("A.B.g?", "A.N"),
        ),
    ],
)
def test_a_change_to_what_a_symbol_uses_is_named_and_leaves_it_valid(anchor, code, used):
    finding = edit(anchor, code, code.replace("1", "3"))
    assert (finding.state, finding.changed_uses) == ("valid", used)


def test_a_use_that_was_deleted_is_named_and_one_that_was_reformatted_is_not():
    user = "def f(): return N + M\n"
    assert edit("a.py#f", f"N = 'a'\nM = 1\n{user}", f'N = "a"\n{user}').changed_uses == ("M",)
