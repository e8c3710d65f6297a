import pytest

from tests.support.fingerprints import edit, names, pairs, state_of_code

TEMPLATE = "async def f():\n    …\n"
HARMLESS = r'''
    x = 'a' ⟶ x = "a"  # why
    x = 'it\'s' ⟶ x = "it's"
    x = u'\xE9' ⟶ x = "é"
    x = r'\d' ⟶ x = "\\d"
    x = 'a' 'b' ⟶ x = "ab"
    x = 'a{' f'{b}' ⟶ x = f"a{{{b}"
    x = F'{a+1!r:>{w}}' ⟶ x = f"{a + 1!r:>{w}}"
    x = 0XFF, 1E5, 1., .5, 10_000, 1J ⟶ x = (0xff, 1e5, 1.0, 0.5, 10000, 1j)
    f(a,b) ⟶ f(⏎  a,⏎  b,⏎)
    x = [a, {b: c}, {d}] ⟶ x = [a, {b: c,}, {d,},]
    return (a + (b * c)) ⟶ return a + b * c
    return a, b ⟶ return (a, b,)
    x[a, b] ⟶ x[(a, b)]
    a; b; ⟶ a⏎    b
    if (a): b ⟶ if a:⏎        b
    x = a + \⏎ b ⟶ x = (a +⏎        b)
    for (a, b) in c: pass ⟶ for a, b in c: pass
    for (a) in c: pass ⟶ for a in c: pass
    with a as b, c as d: pass ⟶ with (a as b, c as d,): pass
    with (a as b): pass ⟶ with a as b: pass
    with a: pass ⟶ with (a): pass
    from a import b, c ⟶ from a import (b, c,)
    del(a), b ⟶ del a, b
    f(x for x in y) ⟶ f((x for x in y))
    f(k=1, *a) ⟶ f(*a, k=1)
    if a: b⏎    else:⏎        if c: d⏎        else: e ⟶ if a: b⏎    elif c: d⏎    else: e
    match a:⏎        case (1 | 2): b ⟶ match a:⏎        case 1 | 2: b
    class A(): pass ⟶ class A: pass
    """Old words."""⏎    a ⟶ """New words."""⏎    a
    a ⟶ "Documented."⏎    a
    await (a) ⟶ await a
    a,=b ⟶ (a,) = b
    x: Dict[a, b] = 1 ⟶ x: Dict[a, b,] = 1
    x: a | b = 1 ⟶ x: (a | b) = 1
    x: a.B[c] | None = 1 ⟶ x: (a.B[c] | None) = 1
    x: List[a] | None = 1 ⟶ x: (List[a] | None) = 1
    x: List[a] | b | C[d].e = 1 ⟶ x: (List[a] | b | C[d].e) = 1
    x: List[a] = 1 ⟶ x: (List[a]) = 1
    if a:⏎        b⏎    # about c⏎    c ⟶ if a:⏎        b⏎    c
'''
HARMFUL = r'''
    x = 'no\n' ⟶ x = 'yes\n'
    if a:⏎        b⏎        c ⟶ if a:⏎        b⏎    c
    x = (a,) ⟶ x = (a)
    x[a,] ⟶ x[a]
    a, ⟶ a
    (a,) = b ⟶ (a) = b
    x: T[a,] = 1 ⟶ x: T[a] = 1
    x = 'a' ⟶ x = b'a'
    x = '{a}' ⟶ x = f'{a}'
    x = '\n' ⟶ x = r'\n'
    x = r'a\\' ⟶ x = r'a'
    x = r'\'' ⟶ x = r'\"'
    x = b'\u0041' ⟶ x = b'A'
    x = 'a b' ⟶ x = 'a  b'
    x = """a⏎  b""" ⟶ x = """a⏎ b"""
    x = f'{a=}' ⟶ x = f'{a = }'
    x = f'{a:5}' ⟶ x = f'{a: 5}'
    x = f'{a:=5}' ⟶ x = f'{a:= 5}'
    x = f'{a} {b}' ⟶ x = f'{a}{b}'
    x = 1 ⟶ x = 1.0
    x = ['a', 'b'] ⟶ x = ['a' 'b']
    x = [a] ⟶ x = (a,)
    f((a, b)) ⟶ f(a, b)
    assert (a, b) ⟶ assert a, b
    print((a, b)) ⟶ print(a, b)
    with ((a, b)): pass ⟶ with a, b: pass
    (a ^ b) & c ⟶ a ^ b & c
    (await a) ** b ⟶ await (a ** b)
    ((y := a) if b else c) ⟶ (y := a if b else c)
    f"{a}"⏎    b ⟶ b
    a  # b ⟶ a, b
    return a ⟶ return⏎    a
    match a:⏎        case (b,): c ⟶ match a:⏎        case (b): c
    match a:⏎        case b,: c ⟶ match a:⏎        case b: c
    [*(a or b)] ⟶ [*a, b]
    f(*(a, b)) ⟶ f(*a, b)
    x = (*a, b) ⟶ x = (*a, *b)
'''
IN_A_FILE = r"""
    f ⟶ @a⏎def f(): pass ⟶ @b⏎def f(): pass ⟶ changed
    f ⟶ def f(): pass ⟶ async def f(): pass ⟶ changed
    f ⟶ def f(): pass⏎def g(): 1 ⟶ def g(): 2⏎def f(): pass ⟶ valid
    f ⟶ def f(a): ...⏎def f(b): 1 ⟶ def f(c): ...⏎def f(b): 1 ⟶ changed
    f ⟶ def f(): pass ⟶ def f(): pass⏎f = cache(f) ⟶ changed
    f ⟶ def f(): pass ⟶ def f(): pass⏎f() ⟶ valid
    A.f ⟶ class A:⏎ def f(s): 1⏎ def g(s): 1 ⟶ class A(B):⏎    def f(s): 1 ⟶ valid
    A ⟶ class A:⏎ def f(s): 1 ⟶ class A:⏎ def f(s): 2 ⟶ changed
    X ⟶ X = [1] ⟶ X = [1]⏎X += [2] ⟶ changed
    X ⟶ X = {}⏎X["a"] = 1 ⟶ X = {}⏎X["a"] = 2 ⟶ changed
    X ⟶ X = []⏎X.append(1) ⟶ X = []⏎X.append(2) ⟶ changed
    X ⟶ X = 1 ⟶ X = 1⏎del X ⟶ changed
    X ⟶ X = 1 ⟶ X = 1⏎from other import X ⟶ changed
    X ⟶ if a:⏎ X = 1⏎else:⏎ X = 2 ⟶ if not a:⏎ X = 1⏎else:⏎ X = 2 ⟶ changed
    X ⟶ if a:⏎ X = 1⏎else:⏎ Y = 2 ⟶ if a:⏎ Y = 2⏎else:⏎ X = 1 ⟶ changed
    X ⟶ if a: pass⏎elif b: pass⏎else: X = 1 ⟶ if a: pass⏎elif c: pass⏎else: X = 1 ⟶ changed
    f ⟶ try: from a import f, b⏎except E:⏎ def f(): 1 ⟶ try: from a import c, f⏎except E:⏎ def f(): 1 ⟶ valid
    f ⟶ try: from a import f⏎except E:⏎ def f(): 1 ⟶ try: from b import f⏎except E:⏎ def f(): 1 ⟶ changed
    f ⟶ def f(): pass ⟶ from other import f ⟶ missing
"""
DEFINITIONS = """
LIMIT: int = 3
a, (b, *c) = d = range(9)
type Pair[T] = tuple[T, T]
try:
    @cache
    async def fetch():
        def local(): ...
except ImportError:
    class Outer:
        size = 1
        class Inner:
            def method(self): ...
"""
NAMES = "LIMIT a b c d Pair fetch Outer Outer.size Outer.Inner Outer.Inner.method"


@pytest.mark.parametrize(("old", "new"), pairs(HARMLESS))
def test_reformatting_leaves_a_symbol_valid(old, new):
    assert state_of_code("a.py#f", TEMPLATE, old, new) == "valid"


@pytest.mark.parametrize(("old", "new"), pairs(HARMFUL))
def test_an_edit_that_can_change_meaning_is_flagged(old, new):
    assert state_of_code("a.py#f", TEMPLATE, old, new) == "changed"


@pytest.mark.parametrize(("symbol", "old", "new", "state"), pairs(IN_A_FILE))
def test_a_symbol_covers_what_decides_its_meaning_and_no_more(symbol, old, new, state):
    assert state_of_code(f"a.py#{symbol}", "…\n", old, new) == state


def test_a_statement_that_the_grammar_splits_in_two_is_covered_whole():
    assert edit("a.py#X", "X: A[b][c] = 1", "X: A[b][c] = 2").state == "changed"


def test_every_kind_of_definition_has_a_name():
    assert names("a.py", DEFINITIONS) == NAMES.split()


@pytest.mark.parametrize("broken", ["LIMIT = 5 +", "LIMIT = 5)", "]LIMIT = 5", "<<<<<<< LIMIT = 5"])
def test_a_syntax_error_on_a_symbols_line_is_not_valid_and_leaves_its_neighbours_so(broken):
    old = "FIRST = 1  # one\n\nLIMIT = 5\n"
    new = old.replace("LIMIT = 5", broken)

    assert edit("a.py#LIMIT", old, new).state in ("changed", "unverified")
    assert edit("a.py#FIRST", old, new).state == "valid"
