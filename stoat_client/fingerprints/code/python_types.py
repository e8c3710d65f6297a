"""Python: `Optional[str]` is `str | None`, and `List[int]` is `list[int]`."""

import re
from collections.abc import Callable, Iterator
from functools import reduce

from stoat_client.fingerprints.code.forms import Form, token

_BUILT_IN = {name: name.lower() for name in ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type")}
_FROM_TYPING = re.compile(rb"^\s*from typing(?:_extensions)? import (\([^)]*|(?:.*\\\n)*.*)", re.MULTILINE)
_TYPING = re.compile(rb"^\s*import typing(?: as (\w+))?", re.MULTILINE)
_NONE = Form("none", "None")


def modernise(text: bytes) -> Callable[[Form], Form]:
    """Respells a file's types. A name counts only if it came from `typing`, since `List` may be any class."""
    imported = set(
        re.findall(r"(?<!as )\b\w+", b" ".join(_FROM_TYPING.findall(text)).decode(errors="replace"))
    )
    modules = {(alias or b"typing").decode() for alias in _TYPING.findall(text)}

    def typing_name(form: Form) -> str:
        if form.kind == "attribute" and form.parts[0].text in modules:
            return form.parts[-1].text
        return form.text if form.kind == "identifier" and form.text in imported else ""

    def respelt(form: Form) -> Form:
        if (name := typing_name(form)) in _BUILT_IN:
            return Form("identifier", _BUILT_IN[name])
        if not form.parts:
            return form
        # What follows a dot or names an argument is not the imported name.
        kept = {"attribute": len(form.parts) - 1, "keyword_argument": 0}.get(form.kind)
        form = form.with_parts(*(part if at == kept else respelt(part) for at, part in enumerate(form.parts)))
        name = typing_name(form.parts[0]) if form.kind == "subscript" else ""
        if name in ("Optional", "Union"):
            index = form.parts[-1]
            members = list(index.parts) if index.kind == "tuple" else [index]
            return _union([*members, _NONE] if name == "Optional" else members) if members else form
        return _union([form]) if _is_union(form) and _NONE in _members(form) else form

    return respelt


def _is_union(form: Form) -> bool:
    return form.kind == "binary_operator" and form.has("|")


def _members(form: Form) -> Iterator[Form]:
    if _is_union(form):
        yield from _members(form.parts[0])
        yield from _members(form.parts[-1])
    else:
        yield form


def _union(forms: list[Form]) -> Form:
    """None goes last. The others keep their order, in which libraries such as pydantic try them."""
    members = dict.fromkeys(member for form in forms for member in _members(form))
    ordered = sorted(members, key=lambda member: member == _NONE)
    return reduce(lambda left, right: Form("binary_operator", parts=(left, token("|"), right)), ordered)
