"""Kotlin, PHP, C, C++, Swift, shell, SQL, Terraform, Makefiles, and the scripts of Vue and Svelte files."""

import pytest

from tests.support.fingerprints import baseline_of, edit, finding_after, names, pairs, source, state_of_code

TEMPLATES = {
    "a.kt#f": "fun f() {\n…\n}\n",
    "a.php#f": "<?php\nfunction f() {\n…\n}\n",
    "a.c#f": "void f() {\n…\n}\n",
    "a.cpp#f": "void f() {\n…\n}\n",
    "a.swift#f": "func f() {\n…\n}\n",
    "a.sh#f": "f() {\n…\n}\n",
    "a.sql#f": "CREATE VIEW f AS …;\nCREATE VIEW g AS SELECT 1;\n",
    "a.tf#a.f": 'resource "a" "f" {\n…\n}\n',
}
HARMLESS = r"""
    kt ⟶ g(a,b); h() ⟶ g(⏎a, /* why */⏎b,⏎)⏎h() // why
    kt ⟶ val x = a.b().c() + d ⟶ val x = a⏎.b()⏎.c() +⏎d
    php ⟶ g('a',[1,2]); ⟶ g(⏎"a", # why⏎[1, 2,],⏎); /** @var int */
    c ⟶ int x[]={1,2};g(a,b); ⟶ int x[] = {1, 2,}; /* why */⏎g(a,⏎b);
    cpp ⟶ const A& x=g<B>(a); ⟶ const A &x = g<B>(⏎a); // why
    swift ⟶ g(a:[1,2])⏎h() ⟶ g(⏎a: [1, 2,] /* why */⏎)⏎h() // why
    swift ⟶ let x = a.b().c() + d ⟶ let x = a⏎.b()⏎.c()⏎+ d
    sh ⟶ if a; then b  c; fi ⟶ if a⏎then⏎ # why⏎ b \⏎ c # why⏎fi
    sh ⟶ a|b&&c >x ⟶ a |⏎ b && c > x
    sql ⟶ SELECT a,b FROM t WHERE a>=1 ⟶ select a, /* why */⏎ b from t -- why⏎ where a >= 1
    tf ⟶ a=[1,2]⏎b={c=1,d=2} ⟶ a = [⏎1, # why⏎2,⏎]⏎⏎b = {⏎c = 1⏎d = 2⏎}
"""
HARMFUL = r'''
    kt ⟶ return g() ⟶ return⏎g()
    kt ⟶ val x = a - b ⟶ val x = a⏎- b
    kt ⟶ val x = g(a) ⟶ val x = g⏎(a)
    kt ⟶ val x = g[a] ⟶ val x = g⏎[a]
    kt ⟶ a++⏎b ⟶ a⏎++b
    kt ⟶ g { a } ⟶ g; { a }
    kt ⟶ while (a) b() ⟶ while (a); b()
    kt ⟶ g("$a b") ⟶ g("$a  b")
    kt ⟶ g("""⏎ a""") ⟶ g("""⏎  a""")
    kt ⟶ g("/* a */") ⟶ g("/* b */")
    php ⟶ g('$a'); ⟶ g("$a");
    php ⟶ g('\n'); ⟶ g("\n");
    php ⟶ [, $a] = $b; ⟶ [$a] = $b;
    php ⟶ $a->b(); ⟶ $a?->b();
    php ⟶ g(<<<E⏎ a⏎ E); ⟶ g(<<<E⏎  a⏎ E);
    php ⟶ ?>a<?php ⟶ ?> a<?php
    c ⟶ x = (A) * 2; ⟶ x = A * 2;
    c ⟶ if (a) { B(); } ⟶ if (a) B();
    c ⟶ x = a++ + b; ⟶ x = a + ++b;
    c ⟶ g("a b"); ⟶ g("a  b");
    c ⟶ #define A(x) x ⟶ #define A (x) x
    c ⟶ #define A 1⏎g(); ⟶ #define A 1 \⏎g();
    c ⟶ // a⏎g(); ⟶ // a \⏎g();
    cpp ⟶ g(R"(a b)"); ⟶ g(R"(a  b)");
    cpp ⟶ return (x); ⟶ return x;
    swift ⟶ let x = a - b ⟶ let x = a⏎-b
    swift ⟶ let x = g(a) ⟶ let x = g⏎(a)
    swift ⟶ let x = g()(a) ⟶ let x = g()⏎(a)
    swift ⟶ return; g() ⟶ return⏎g()
    swift ⟶ g("\(a) b") ⟶ g("\(a)  b")
    swift ⟶ g("""⏎ a⏎ """) ⟶ g("""⏎  a⏎ """)
    sh ⟶ a b ⟶ a⏎b
    sh ⟶ a b\⏎c ⟶ a b \⏎c
    sh ⟶ a= b ⟶ a=b
    sh ⟶ a 2>x ⟶ a 2 >x
    sh ⟶ a "$b" ⟶ a $b
    sh ⟶ a "$b $c" ⟶ a "$b  $c"
    sh ⟶ a "$b"#c ⟶ a "$b"#d
    sh ⟶ a ${b:-c d} ⟶ a ${b:-c  d}
    sh ⟶ a &⏎b ⟶ a⏎b
    sh ⟶ [[ a == b ]] ⟶ [[ a==b ]]
    sh ⟶ cat <<E⏎ a⏎E ⟶ cat <<E⏎  a⏎E
    sh ⟶ cat <<E⏎# a $b⏎E ⟶ cat <<E⏎# c $b⏎E
    sql ⟶ SELECT 'a b' ⟶ SELECT 'a  b'
    sql ⟶ SELECT 'a;--b' ⟶ SELECT 'a;--c'
    sql ⟶ SELECT 'a\' b' ⟶ SELECT 'a\'  b'
    sql ⟶ SELECT 'a\'; b' ⟶ SELECT 'a\'; c'
    sql ⟶ SELECT * FROM Users ⟶ SELECT * FROM users
    sql ⟶ SELECT /*+ INDEX(a) */ 1 ⟶ SELECT /*+ INDEX(b) */ 1
    sql ⟶ SELECT 1--1 ⟶ SELECT 1--2
    sql ⟶ SELECT 1 # a;⏎+ 1 ⟶ SELECT 1 # a;⏎+ 2
    tf ⟶ a = "${b} c" ⟶ a = "${b}  c"
    tf ⟶ a = " b" ⟶ a = "b"
    tf ⟶ a = [b, -c] ⟶ a = [b -c]
    tf ⟶ a = <<E⏎ b⏎E ⟶ a = <<E⏎  b⏎E
'''
# An anchor, a file, and two texts for the file's `…`. ⇥ is a tab.
IN_A_FILE = r"""
    a.kt#f ⟶ @A(…)⏎fun f() {}⏎ ⟶ 1 ⟶ 2 ⟶ changed
    a.kt#A.f ⟶ class A {⏎fun f() = 1⏎fun g() = …⏎}⏎ ⟶ 1 ⟶ 2 ⟶ valid
    a.kt#A.x ⟶ class A {⏎val x: Int⏎init {⏎x = …⏎}⏎}⏎ ⟶ 1 ⟶ 2 ⟶ changed
    a.kt#x ⟶ val x: Int⏎  // why⏎  get() = …⏎ ⟶ 1 ⟶ 2 ⟶ changed
    a.kt#E.B ⟶ enum class E { … }⏎ ⟶ A, B ⟶ B, A ⟶ changed
    a.php#A::f ⟶ <?php class A { /** @Route("…") */ function f() {} } ⟶ a ⟶ b ⟶ changed
    a.php#f ⟶ <?php if (…) { function f() {} } ⟶ $a ⟶ $b ⟶ changed
    a.c#f ⟶ #… A⏎int f() {}⏎#endif⏎ ⟶ ifdef ⟶ ifndef ⟶ changed
    a.c#A ⟶ #define A 1 // …⏎ ⟶ old ⟶ new ⟶ valid
    a.c#A ⟶ #define A 1 /* why */ + …⏎ ⟶ 1 ⟶ 2 ⟶ changed
    a.c#e.B ⟶ enum e { A = …, B }; ⟶ 1 ⟶ 2 ⟶ changed
    a.h#e.B ⟶ enum e {⏎#if X⏎…⏎#endif⏎B }; ⟶ A, ⟶ A, C, ⟶ changed
    a.h#A::f ⟶ class A { …: void f(); }; ⟶ public ⟶ private ⟶ changed
    a.cpp#f ⟶ template <… T> void f() {} ⟶ class ⟶ int ⟶ changed
    a.swift#A.f ⟶ extension A where T: … { func f() {} } ⟶ B ⟶ C ⟶ changed
    a.swift#f ⟶ #if …⏎#else⏎func f() {}⏎#endif⏎ ⟶ A ⟶ B ⟶ changed
    a.swift#E.c ⟶ enum E: Int { case …⏎case c } ⟶ a ⟶ a, b ⟶ changed
    a.sh#f ⟶ … { a; } ⟶ f() ⟶ function f ⟶ valid
    a.sh#A ⟶ if …; then A=1; fi ⟶ a ⟶ b ⟶ changed
    a.sh#A ⟶ A=1⏎B=… ⟶ 1 ⟶ 2 ⟶ valid
    a.sql#t ⟶ CREATE TABLE t (a int);⏎ALTER TABLE ONLY t ADD …; ⟶ b int ⟶ c int ⟶ changed
    a.sql#t ⟶ CREATE TABLE s.t (a int);⏎CREATE INDEX ON t (…); ⟶ a ⟶ b ⟶ changed
    a.sql#s.t ⟶ CREATE TABLE s.t (a int);⏎CREATE INDEX ON t (…); ⟶ a ⟶ b ⟶ changed
    a.sql#T ⟶ CREATE TABLE t (a int);⏎CREATE TABLE u (… int); ⟶ a ⟶ b ⟶ valid
    a.sql#f ⟶ CREATE FUNCTION f() AS $$ a; … $$ LANGUAGE sql; ⟶ b ⟶ c ⟶ changed
    a.sql#p ⟶ CREATE PROCEDURE p() BEGIN a; IF b THEN c; END IF; …; END; ⟶ d ⟶ e ⟶ changed
    a.sql#p ⟶ CREATE PROC p AS⏎SELECT 1;⏎CREATE TABLE #t (… int);⏎GO ⟶ a ⟶ b ⟶ changed
    a.sql#p ⟶ CREATE PROC p AS⏎IF a BEGIN b END⏎CREATE TABLE t (… int)⏎GO ⟶ a ⟶ b ⟶ changed
    a.tf#variable.a ⟶ variable "a" { default = … } ⟶ 1 ⟶ 2 ⟶ changed
    a.tf#a.b.c ⟶ resource "a" "b" {⏎c = 1⏎d = …⏎} ⟶ 1 ⟶ 2 ⟶ valid
    Makefile#a ⟶ a: b⏎⇥one⏎⏎# why⏎⇥…⏎ ⟶ two ⟶ three ⟶ changed
    Makefile#a ⟶ …⏎⇥one⏎b:⏎ ⟶ a: b c ⟶ a : b \⏎  c ## Help ⟶ valid
    Makefile#a ⟶ a:⏎⇥one⏎b:⏎⇥…⏎ ⟶ two ⟶ three ⟶ valid
    Makefile#a ⟶ a:⏎ifdef …⏎⇥one⏎endif⏎ ⟶ A ⟶ B ⟶ changed
    Makefile#a ⟶ a:⏎⇥one⏎a: X = …⏎ ⟶ 1 ⟶ 2 ⟶ changed
    Makefile#a ⟶ a:⏎⇥echo "#…"⏎ ⟶ 1 ⟶ 2 ⟶ changed
    Makefile#build/a.o ⟶ build/a.o: …⏎ ⟶ a.c ⟶ b.c ⟶ changed
    rules.mk#A ⟶ A …⏎ ⟶ = 1 ⟶ ?= 1 ⟶ changed
    rules.mk#A ⟶ A = 1…# why⏎ ⟶ ⟶ ⇥ ⟶ changed
    rules.mk#A ⟶ define A⏎b:⏎…⏎endef⏎ ⟶ 1 ⟶ 2 ⟶ changed
    a.vue#f ⟶ <p>…</p>⏎<script setup lang="ts">⏎function f(a: A) {}⏎</script> ⟶ a ⟶ b⏎c ⟶ valid
    a.vue#save ⟶ <script>export default define({ methods: { save() { … } } })</script> ⟶ a ⟶ b ⟶ changed
    a.svelte#x ⟶ <script module>let y</script>⏎<script>⏎$: x = …⏎</script> ⟶ a ⟶ b ⟶ changed
"""
NAMES = r"""
    a.kt ⟶ class A(val x: Int, y: Int) {⏎companion object {⏎fun g() {}⏎}⏎}⏎ ⟶ A A.g A.x
    a.kt ⟶ const val M = 1⏎fun List<A>.f() {}⏎typealias T = Int⏎object O⏎ ⟶ M List.f T O
    a.php ⟶ <?php class A { const K = 1; public $p; function m() {} } ⟶ A A.K A.p A.m
    a.php ⟶ <?php namespace N; define('D', 1); enum E { case C; } ⟶ D E E.C
    a.c ⟶ #define M(x) x⏎typedef struct { int a; } t; static int *f(), v[1]; enum { E }; ⟶ M t t.a f v E
    a.cpp ⟶ namespace n { struct A { ~A(); bool operator==(A); }; } ⟶ n.A n.A.~A n.A.operator==
    a.cpp ⟶ int &n::B<T>::g() {} ⟶ n.B.g
    a.swift ⟶ struct A { var x = 1⏎init() {} }⏎extension A { func g(a: B) {} } ⟶ A A.x A.init A.g
    a.sh ⟶ export A=1⏎B=1 run⏎f() { C=1; } ⟶ A f
    a.sql ⟶ create table if not exists "s"."t" (a int); CREATE UNIQUE INDEX i ON s.t (a); ⟶ t i
    a.tf ⟶ locals { a = 1 }⏎data "b" "c" {}⏎module "m" { v = 1 } ⟶ local.a data.b.c module.m module.m.v
    a.vue ⟶ <!-- <script>let a</script> --><script generic="T extends A<B>">let b</script> ⟶ b
"""
USES = r"""
    a.kt#f ⟶ const val M = 1⏎fun f() = M⏎ ⟶ M
    a.php#A.f ⟶ <?php class A { function g() { return 1; } function f() { $this->g(); } } ⟶ A.g
    a.c#f ⟶ #define M 1⏎int f() { return M; } ⟶ M
    a.swift#f ⟶ let m = 1⏎func f() { g(m) } ⟶ m
    a.sh#f ⟶ M=1⏎f() { echo "$M"; } ⟶ M
    a.tf#a.b ⟶ locals { m = 1 }⏎resource "a" "b" { c = local.m } ⟶ local.m
    Makefile#a ⟶ M = 1⏎a: ; echo $(M) ⟶ M
"""


def state_in_template(suffix, old, new):
    [anchor] = (anchor for anchor in TEMPLATES if anchor.startswith(f"a.{suffix}#"))
    return state_of_code(anchor, TEMPLATES[anchor], old, new)


@pytest.mark.parametrize(("suffix", "old", "new"), pairs(HARMLESS))
def test_reformatting_leaves_a_symbol_valid(suffix, old, new):
    assert state_in_template(suffix, old, new) == "valid"


@pytest.mark.parametrize(("suffix", "old", "new"), pairs(HARMFUL))
def test_an_edit_that_can_change_meaning_is_flagged(suffix, old, new):
    assert state_in_template(suffix, old, new) == "changed"


@pytest.mark.parametrize(("anchor", "template", "old", "new", "state"), pairs(IN_A_FILE))
def test_a_symbol_covers_what_decides_its_meaning_and_no_more(anchor, template, old, new, state):
    versions = (template.replace("…", code).replace("⇥", "\t") for code in (old, new))
    assert edit(anchor, *versions).state == state


@pytest.mark.parametrize(("path", "code", "expected"), pairs(NAMES))
def test_every_kind_of_definition_has_a_name(path, code, expected):
    assert names(path, code) == expected.split()


@pytest.mark.parametrize(("anchor", "code", "used"), pairs(USES))
def test_a_change_to_what_a_symbol_uses_is_named(anchor, code, used):
    result = edit(anchor, code, code.replace("1", "2"))
    assert (result.state, result.changed_uses) == ("valid", (used,))


def test_a_target_knows_its_lines():
    outline = source("Makefile", "a:\n\tone\n\nb:\n").outline
    assert list(outline.extents()) == [("a", (1, 2)), ("b", (4, 4))]


def test_a_components_function_keeps_its_lines_and_is_followed_into_a_module():
    component = {"a.vue": "<p>\n</p>\n<script>\nfunction f() {}\n</script>\n"}
    assert finding_after("a.vue#f", component, component).part.spans == ((4, 4),)
    assert str(finding_after("a.vue#f", component, {"b.js": "function f() {}"}).moved_to) == "b.js#f"
    assert (
        baseline_of("a.vue#L1-L2", component).fingerprint
        == baseline_of("a#L1-L2", {"a": component["a.vue"]}).fingerprint
    )
