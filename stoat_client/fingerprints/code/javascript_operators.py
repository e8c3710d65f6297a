"""JavaScript's and TypeScript's operators, regrouped by the language's precedence.

The TypeScript grammar reads `a + b!` as `(a + b)!` and `a || b as T` as `(a || b) as T`, so its grouping is
undone and made again here.
"""

from collections.abc import Iterator
from itertools import groupby

from stoat_client.fingerprints.code.forms import Form
from stoat_client.fingerprints.code.rules import keeping_groups

_LEVELS = (
    *("??", "||", "&&", "|", "^", "&"),
    "== != === !==",
    "< > <= >= in instanceof as satisfies",
    *("<< >> >>>", "+ -", "* / %", "**"),
)
_PRECEDENCE = {operator: rank for rank, level in enumerate(_LEVELS) for operator in level.split()}
CHAIN_LINKS = ("member_expression", "subscript_expression", "call_expression", "non_null_expression")
_PREFIXES = ("unary_expression", "await_expression", "type_assertion")


def operation(form: Form) -> Form:
    return _group_by_precedence([item for part in form.parts for item in _flatten(part)])


def prefix(form: Form) -> Form:
    """It applies to the first operand after it."""
    *operator, operand = form.parts
    first, *rest = _flatten(operand)
    return _group_by_precedence([form.with_parts(*operator, first), *rest])


def suffix(form: Form) -> Form:
    """It applies to the last operand before it."""
    operand, *operator = form.parts
    if operand.kind in ("operation", *_PREFIXES) and not operand.grouped:
        return operand.with_parts(*operand.parts[:-1], suffix(form.with_parts(operand.parts[-1], *operator)))
    return keeping_groups(_ends_a_chain)(form)


def _ends_a_chain(form: Form, part: Form) -> bool:
    """`(a?.b).c` throws where `a?.b.c` does not."""
    if part is not form.parts[0]:
        return False
    while part.kind in CHAIN_LINKS:
        if part.has("optional_chain", "?."):
            return True
        part = part.parts[0]
    return False


def _flatten(form: Form) -> Iterator[Form]:
    if form.kind == "operation" and not form.grouped:
        for part in form.parts:
            yield from _flatten(part)
    else:
        yield form


def _group_by_precedence(items: list[Form]) -> Form:
    loosest = min((_PRECEDENCE[item.kind] for item in items if item.kind in _PRECEDENCE), default=None)
    if loosest is None:
        return items[0] if len(items) == 1 else Form("operand", parts=tuple(items))
    level, parts = _LEVELS[loosest], list[Form]()
    for is_operator, run in groupby(items, lambda item: _PRECEDENCE.get(item.kind) == loosest):
        members = list(run)
        part = members[0] if is_operator else _group_by_precedence(members)
        # `(a - b) - c` is `a - b - c`, and `a && (b && c)` is `a && b && c`.
        may_join = level in ("??", "||", "&&") or (not parts and level != "**")
        parts += part.parts if may_join and (part.kind, part.text) == ("operation", level) else [part]
    return Form("operation", level, tuple(parts))
