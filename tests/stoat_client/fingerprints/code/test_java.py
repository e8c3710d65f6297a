import pytest

from tests.support.fingerprints import names, pairs, state_of_code

TEMPLATE = "class A { void f() {\n…\n} }\n"
HARMLESS = r'''
    g(a,b);; ⟶ g(⏎a, /* why */⏎b);
    int[] x = {1, 2}; ⟶ int[] x = {1, 2,};
    return (a + (b * c)); ⟶ return a + b * c;
    if (a) b(); else c(); ⟶ if (a) { b(); } else { c(); }
    x = 0XFFl + 1_000 + 1.50F; ⟶ x = 0xffL + 1000 + 1.5f;
    x = "one two"; ⟶ x = "one"⏎ + " two";
    x = a + "one two" + b; ⟶ x = a + "one" + " two" + b;
    x = "one two" + b; ⟶ x = "one" + " two" + b;
    x = """⏎  a⏎   b⏎  """; ⟶ x = """⏎      a⏎       b⏎      """;
    try (A a = b();) {} ⟶ try (A a = b()) {}
'''
HARMFUL = r'''
    if (a); b(); ⟶ if (a) b();
    if (a) { b(); c(); } ⟶ if (a) b(); c();
    if (a) { if (b) c(); } else d(); ⟶ if (a) if (b) c(); else d();
    for (a();;) {} ⟶ for (;;a()) {}
    x = 1; ⟶ x = 1L;
    x = 1; ⟶ x = 1.0;
    x = 010; ⟶ x = 10;
    x = 'a'; ⟶ x = "a";
    x = "a b"; ⟶ x = "a  b";
    x = "\1" + "1"; ⟶ x = "\11";
    x = a + (b + "c"); ⟶ x = a + b + "c";
    x = (int) (a + b); ⟶ x = (int) a + b;
    x = ((A) a).b; ⟶ x = (A) a.b;
    x = """⏎  a⏎  """; ⟶ x = """⏎  a⏎ """;
    x = """⏎  a⏎  """; ⟶ x = """⏎  a""";
    x = (new int[1])[0]; ⟶ x = new int[1][0];
'''
IN_A_FILE = r"""
    A.f ⟶ class A { @B void f() {} } ⟶ class A { @C void f() {} } ⟶ changed
    A.f ⟶ class A { /** Old. */ static public void f() {} } ⟶ class A { public static void f() {} } ⟶ valid
    A#f ⟶ class A { void f() {} } ⟶ class A { void f() {} void f(int a) {} } ⟶ changed
    A.f() ⟶ class A { void f() {} void g() {} } ⟶ class A { void f() {} } ⟶ valid
    A.X ⟶ class A { static int X; static { X = 1; } } ⟶ class A { static int X; static { X = 2; } } ⟶ changed
    E.B ⟶ enum E { A, B } ⟶ enum E { B, A } ⟶ changed
    E ⟶ enum E { A, B } ⟶ enum E { A, B,; } ⟶ valid
"""
DEFINITIONS = """package a;
class Outer {
    static final int A = 1, B = 2;
    Outer() {}
    enum Kind { ONE { void run() {} }; int size() {} }
    record Point(int x) { Point {} }
    interface Visit { int C = 1; void visit(); }
    @interface Tag { int value(); }
}
"""
NAMES = """Outer Outer.A Outer.B Outer.Outer Outer.Kind Outer.Kind.ONE Outer.Kind.ONE.run Outer.Kind.size
    Outer.Point Outer.Point.Point Outer.Visit Outer.Visit.C Outer.Visit.visit Outer.Tag Outer.Tag.value"""


@pytest.mark.parametrize(("old", "new"), pairs(HARMLESS))
def test_reformatting_leaves_a_symbol_valid(old, new):
    assert state_of_code("A.java#A.f", TEMPLATE, old, new) == "valid"


@pytest.mark.parametrize(("old", "new"), pairs(HARMFUL))
def test_an_edit_that_can_change_meaning_is_flagged(old, new):
    assert state_of_code("A.java#A.f", TEMPLATE, old, new) == "changed"


@pytest.mark.parametrize(("symbol", "old", "new", "state"), pairs(IN_A_FILE))
def test_a_symbol_covers_what_decides_its_meaning_and_no_more(symbol, old, new, state):
    assert state_of_code(f"A.java#{symbol}", "…\n", old, new) == state


def test_every_kind_of_definition_has_a_name():
    assert names("A.java", DEFINITIONS) == NAMES.split()
