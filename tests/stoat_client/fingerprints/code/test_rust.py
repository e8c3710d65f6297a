import pytest

from tests.support.fingerprints import names, pairs, state_of_code

TEMPLATE = "fn f() {\n…\n}\n"
HARMLESS = r"""
    g(a,b) ⟶ g(⏎a, // why⏎b,⏎)
    S { a: [1], b } ⟶ S { a: [1,], b, }
    (a, b) ⟶ (a, b,)
    ((a + b)) * (c) ⟶ (a + b) * c
    match a { A => { b() } B => c } ⟶ match a { A => b(), B => c, }
    match a { | A | B => { return; } } ⟶ match a { A | B => return, }
    a.map(|x| { x + 1 }) ⟶ a.map(|x| x + 1)
    if a { return b } c ⟶ if a { return b; } c
    a();; for b in c {}; d ⟶ a(); for b in c {} d
    use b::{y, x}; use a; ⟶ use a; use b::{x, y,};
    vec![a, b] ⟶ vec![⏎a,⏎b,⏎]
    assert_eq!(g(a), S { b: 1 }) ⟶ assert_eq!(g(a,), S { b: 1, },)
    m!((a, b)) ⟶ m!((a, b,))
    "a \⏎  b" ⟶ "a \⏎      b"
    0xFF_u8 ⟶ 0xffu8
    extern fn g() {} ⟶ extern "C" fn g() {}
"""
HARMFUL = r"""
    a() ⟶ a();
    if a { b } else { c } ⟶ if a { b } else { c };
    match a { _ => b } ⟶ match a { _ => b };
    m!(a) ⟶ m!(a);
    match a { _ => { b(); } } ⟶ match a { _ => b() }
    a.map(|x| { x; }) ⟶ a.map(|x| x)
    (a,) ⟶ (a)
    let (a,) = b; ⟶ let (a) = b;
    let a: (T,); ⟶ let a: (T);
    m!((a,)) ⟶ m!((a))
    m!(return (a,)) ⟶ m!(return (a))
    m!(!(a,).b()) ⟶ m!(!(a).b())
    m!((g::<A, B>(),)) ⟶ m!((g::<A, B>()))
    m!(a && b) ⟶ m!(a & &b)
    vec![a; b] ⟶ vec![a, b]
    [a; b] ⟶ [a, b]
    (a.f)() ⟶ a.f()
    (a.f::<T>)() ⟶ (a.g::<T>)()
    { let a = g(); } b ⟶ let a = g(); b
    "a⏎ b" ⟶ "a⏎b"
    "a\\⏎ b" ⟶ "a\\⏎b"
    r" a" ⟶ r"a"
    r"\n" ⟶ "\n"
    b"a" ⟶ "a"
    1 ⟶ 1.0
    1u8 ⟶ 1u16
    0x1_f32 ⟶ 1f32
    &a ⟶ &mut a
    #[cfg(x)] use b; use a; ⟶ #[cfg(x)] use a; use b;
    let a: &(dyn A + B); ⟶ let a: &dyn A;
"""
IN_A_FILE = r"""
    f ⟶ #[cfg(unix)]⏎/// Does.⏎fn f() {} ⟶ #[cfg(windows)]⏎/// Does.⏎fn f() {} ⟶ changed
    f ⟶ /// Old.⏎#[inline] fn f() {} ⟶ /// New.⏎#[inline]⏎fn f() {} ⟶ valid
    S ⟶ #[derive(A)] struct S; ⟶ #[derive(A, B)] struct S; ⟶ changed
    f ⟶ #[a] fn g() {} fn f() {} ⟶ #[b] fn g() {} fn f() {} ⟶ valid
    S::f ⟶ impl A for S { fn f() {} } ⟶ impl B for S { fn f() {} } ⟶ changed
    S::f ⟶ impl S<u8> { fn f() {} } ⟶ impl S<u16> { fn f() {} } ⟶ changed
    S::f ⟶ #[cfg(a)] impl S { fn f() {} } ⟶ #[cfg(b)] impl S { fn f() {} } ⟶ changed
    S::f ⟶ impl S { fn f() {} } ⟶ impl T { fn f() {} } ⟶ moved
    E::B ⟶ enum E { A, B } ⟶ enum E { B, A } ⟶ changed
    m ⟶ macro_rules! m { ($($a:tt),*) => {} } ⟶ macro_rules! m { ($($a:tt);*) => {} } ⟶ changed
"""
DEFINITIONS = """
pub struct Parser<T>(T);
impl<T> fmt::Display for &crate::Parser<T> { const MAX: u8 = 1; type Out = u8; fn fmt() {} }
trait Visit { fn visit(); }
enum Kind { One }
mod inner { static COUNT: u8 = 0; }
extern "C" { fn abs(); }
macro_rules! twice { () => {} }
type Id = u8;
"""
NAMES = """Parser Parser.MAX Parser.Out Parser.fmt Visit Visit.visit Kind Kind.One inner inner.COUNT abs twice
    Id"""


@pytest.mark.parametrize(("old", "new"), pairs(HARMLESS))
def test_reformatting_leaves_a_symbol_valid(old, new):
    assert state_of_code("a.rs#f", TEMPLATE, old, new) == "valid"


@pytest.mark.parametrize(("old", "new"), pairs(HARMFUL))
def test_an_edit_that_can_change_meaning_is_flagged(old, new):
    assert state_of_code("a.rs#f", TEMPLATE, old, new) == "changed"


@pytest.mark.parametrize(("symbol", "old", "new", "state"), pairs(IN_A_FILE))
def test_a_symbol_covers_what_decides_its_meaning_and_no_more(symbol, old, new, state):
    assert state_of_code(f"a.rs#{symbol}", "…\n", old, new) == state


def test_every_kind_of_definition_has_a_name():
    assert names("a.rs", DEFINITIONS) == NAMES.split()
