"""Seeded mutations of one function in each language."""

import ast
import random
import re

import pytest

from stoat_client.fingerprints import judge
from tests.support.fingerprints import baseline_of, source

SAMPLES = {
    "a.py#f": """@retry(times=3)
async def f(url, *rest, limit: int = 10, **options):
    for index, page in enumerate(await get(url, f"p={limit!r:>4}", rest[1:])):
        if not page.rows or index >= limit - 1:
            raise Full(b"no\\n", [row * 2.5 for row in page if row is not None])
        yield {"at": index, **options}
""",
    "a.tsx#f": """export async function f<T extends Row>(url: string, { limit = 10, ...rest }: Options<T>) {
  for (const [index, page] of await get(`${url}?p=1`, /a+b/g, rest?.size ?? 2.5)) {
    if (!page.rows || index >= limit - 1) throw new Full("no\\n", page as T[]);
    return <List at={index} title="rows">none {page.map((row) => row * 2)}</List>;
  }
}
""",
    "a.go#S.f": """func (s *S) f(url string, rest ...int) (map[string]int, error) {
  for index, page := range s.get(url, `p=1`, rest[1:]) {
    if !page.ok || index >= limit-1 { return nil, &Full{Why: "no\\n", At: 'x'} }
    go func(out chan<- float64) { out <- 2.5 }(s.out)
  }
}
""",
    "a.rs#f": """#[cfg(unix)]
pub async fn f<'a, T: Row>(url: &'a str, rest: &mut [T]) -> Result<u8, Full> {
    for (index, page) in get(url, r"p=1", &rest[1..]).await? {
        match page.size { 0 if index >= LIMIT - 1 => bail!("no\\n", 2.5), _ => rest.map(|row| row * 2) }
    }
}
""",
    "A.java#A.f": """class A { @Retry(times = 3)
public <T extends Row> List<T> f(String url, int... rest) throws Full {
  for (var page : get(url, 'x', rest[1])) {
    if (!page.ok || (int) page.size >= LIMIT - 1L) throw new Full("no\\n", row -> row * 2.5, A::g);
  }
} }
""",
    "A.cs#A.F": """class A { [Retry(3)]
public async Task<T?> F<T>(string url, params int[] rest) where T : Row {
  foreach (var page in await Get($"{url,4:x}?p=1", 'x', rest[1..])) {
    if (page is not null && page?.Size >= Limit - 1L) throw new Full("no\\n", row => row * 2.5m) { At = 1 };
  }
} }
""",
    "a.rb#f": """def f(url, *rest, limit: 10, &block)
  get("#{url}?p=1", /a+b/i, rest[1..]).each_with_index { |page, index|
    raise Full.new("no\\n", at: @at, kinds: %w[one two]) unless page&.ok? && index >= limit - 2.5
  }
end
""",
    "a.kt#f": """suspend fun <T : Row> f(url: String, vararg rest: Int = 10): List<T>? {
  for (page in get("$url?p=${rest[1]}", 'x')) {
    if (!page.ok || page?.size!! >= LIMIT - 1L) throw Full("no\\n", page.map { it * 2.5 } as T)
  }
}
""",
    "a.php#f": """<?php function f(string $url, ?int &$limit = 10, ...$rest): array {
  foreach (get("$url?p=1", $rest[1]) as $at => $page) {
    if (!$page?->ok || $at >= A::LIMIT - 1) throw new Full('no', fn($row) => $row * 2.5);
  }
}
""",
    "a.c#f": """static int *f(const char *url, struct row rest[], ...) {
  for (int at = 0; at < get(url, 'x', &rest[1]); at++) {
    if (!rest->ok || (long) at >= LIMIT - 1L) return fail("no\\n", sizeof(int) * 2.5);
  }
}
""",
    "a.cpp#f": """template <class T> auto f(const std::string &url, T &&rest) noexcept -> int {
  for (auto &page : get<T>(url, R"(p=1)", rest[1])) {
    if (!page.ok || page->size >= LIMIT - 1) throw Full("no", [&](int row) { return row * 2.5; });
  }
}
""",
    "a.swift#f": """func f<T: Row>(url: String, _ rest: inout [T]) async throws -> Int? {
  for page in try await get("\\(url)?p=1", at: rest[1]) where !page.ok {
    guard let size = page?.size, size >= limit - 1 else { throw Full.no(rest.map { $0 * 2.5 }) }
  }
}
""",
    "a.sh#f": """f() { local url="${1:-none}" rest=(a b)
  for page in $(get --at=1 "$url" 2>/dev/null | sort -r); do
    if [[ -z $page && $((at + 1)) -ge 10 ]]; then echo 'no' >&2 || return 1; fi
  done
}
""",
    "a.sql#f": """CREATE TABLE f (url text NOT NULL DEFAULT 'none', "at" numeric(10, 2) CHECK (at >= -2.5),
  owner int REFERENCES users (id) ON DELETE CASCADE);
""",
    "a.tf#a.f": """resource "a" "f" {
  url = var.on && !local.off ? "${var.host}/p" : null
  rows = [for at, row in concat(var.rows[1], data.b.c[*].id) : row * 2.5 if at >= 1]
}
""",
}
# Brackets and separators are sometimes optional: each language's own tests say when.
MEANINGFUL = re.compile(r"\w+|[^\w\s(){},;]")


def mutated(code, first, chance):
    token, other = (chance.choice(list(MEANINGFUL.finditer(code, first))) for _ in range(2))
    replacement = chance.choice(["", other[0], token[0] * 2, f"{token[0]}7", f"-{token[0]}"])
    return code[: token.start()] + replacement + code[token.end() :]


@pytest.mark.parametrize("anchor", SAMPLES)
def test_no_edit_to_a_word_or_an_operator_goes_unnoticed(anchor):
    path, code, chance = anchor.partition("#")[0], SAMPLES[anchor], random.Random(anchor)
    assert not source(path, code).outline.damaged
    baseline = baseline_of(anchor, {path: code})
    first = code.index("url")  # before it, an edit could give the function another place
    mutants = {mutated(code, first, chance) for _ in range(400)} - {code}
    states = {mutant: judge(baseline, source(path, mutant)).state for mutant in mutants}
    assert [mutant for mutant, state in states.items() if state in ("valid", "moved")] == []
    assert list(states.values()).count("changed") > 0.7 * len(mutants)


@pytest.mark.parametrize("anchor", SAMPLES)
def test_spaces_line_breaks_and_comments_after_commas_never_raise_an_alarm(anchor):
    path, code, chance = anchor.partition("#")[0], SAMPLES[anchor], random.Random(anchor)
    baseline = baseline_of(anchor, {path: code})
    comment = {"py": "#", "rb": "#", "sql": "--"}.get(path.partition(".")[2], "//")
    gaps = [",", ",   ", ",\n" + " " * 20, f", {comment} why\n" + " " * 20]
    for _ in range(25):
        spaced = re.sub(r"(?<!for index), ", lambda _: chance.choice(gaps), code)
        assert judge(baseline, source(path, spaced)).state == "valid", spaced


def python_expression(chance, depth):
    """With «» around each operand."""
    if not depth:
        return chance.choice("abc")
    shape = chance.choice(
        [
            "_ + _",
            "_ * _",
            "_ ** _",
            "_ ^ _",
            "_ & _",
            "_ | _",
            "_ << _",
            "_ < _",
            "_ and _",
            "_ or _",
            "not _",
            "-_",
            "await _",
            "_ if _ else _",
            "lambda: _",
            "_, _",
            "_,",
            "y := _",
            "*_",
            "_.m",
            "_(_)",
            "_[_]",
            "[_]",
            "[_ for y in _]",
            "yield _",
        ]
    )
    return re.sub("_", lambda _: f"«{python_expression(chance, chance.randrange(depth))}»", shape)


def test_python_spellings_share_a_fingerprint_only_if_python_reads_them_alike():
    chance, compared = random.Random(1), 0
    for _ in range(400):
        expression, trees = python_expression(chance, 3), {}
        for _ in range(8):
            code = f"async def f():\n    x = ({with_some_parentheses(expression, chance)})\n"
            try:
                tree = ast.dump(ast.parse(code))
            except SyntaxError:
                continue
            meaning = source("a.py", code).part("f").fingerprint.rpartition(":")[2]
            compared += meaning in trees
            assert not meaning or trees.setdefault(meaning, tree) == tree, code
    assert compared > 1000


def with_some_parentheses(expression, chance):
    while "«" in expression:
        expression = re.sub(
            "«([^«»]*)»", lambda inner: chance.choice([inner[1], f"({inner[1]})"]), expression
        )
    return expression
