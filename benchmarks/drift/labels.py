"""What really became of each function, by CPython's `ast`. It shares no code with the fingerprints."""

import ast
import hashlib
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from typing import Any, NamedTuple

Place = tuple[str, str]  # path and qualified name

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_ALIASES, _UNIONS = ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type"), ("Optional", "Union")


class Module(NamedTuple):
    functions: dict[str, str]  # a hash of each one's tree, without docstrings; overloads count as one
    constants: dict[str, str]
    mentions: dict[str, set[str]]

    def value(self, name: str) -> str | None:
        return self.functions.get(name) or self.constants.get(name)


class Label(NamedTuple):
    intact: bool
    place: Place | None
    uses_changed: bool = False


class Snapshot:
    def __init__(self, files: dict[str, bytes]) -> None:
        modules = {path: _module(content) for path, content in files.items()}
        self.unparsable = {path for path, module in modules.items() if not module}
        self.modules = {path: module for path, module in modules.items() if module}
        self.functions = {
            (path, name): tree
            for path, module in self.modules.items()
            for name, tree in module.functions.items()
        }


def labels(places: Sequence[Place], old: Snapshot, new: Snapshot) -> Iterator[tuple[Place, Label]]:
    """A function that left its place is at a new place with an equal tree or the same qualified name."""
    old_names = {name for _, name in old.functions}
    fresh = defaultdict(list)
    for path, name in sorted(new.functions.keys() - old.functions.keys()):
        fresh[name.rpartition(".")[2]].append((path, name))
    for place in places:
        (path, name), tree = place, old.functions[place]
        if path in new.unparsable:
            continue
        # A place that bears another old function's qualified name is that one's move.
        near = [to for to in fresh[name.rpartition(".")[2]] if to[1] == name or to[1] not in old_names]
        equal, same_name, best = max(
            ((new.functions[to] == tree, to[1] == name, to) for to in near), default=(False, False, place)
        )
        if place in new.functions or equal or same_name:
            to = place if place in new.functions else best
            before, after = old.modules[path], new.modules[to[0]]
            uses_changed = any(
                before.value(use) not in (None, after.value(use)) for use in before.mentions[name]
            )
            yield place, Label(new.functions[to] == tree, to, uses_changed)
        else:
            yield place, Label(False, None)


@cache
def _module(content: bytes) -> Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(content)
    except (SyntaxError, ValueError):
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.kind = None  # u"x" is "x"
        elif isinstance(node, (*_FUNCTIONS, ast.ClassDef)) and ast.get_docstring(node, False) is not None:
            del node.body[0]
    tree = _NewerTypes(tree).visit(tree)
    functions, constants = defaultdict(list), {}
    for name, definition in _definitions(tree, ""):
        if isinstance(definition, _FUNCTIONS):
            functions[name].append(definition)
        else:
            constants[name] = _hash([definition])
    return Module(
        {name: _hash(nodes) for name, nodes in functions.items()},
        constants,
        {name: set(_mentions(name.rpartition(".")[0], nodes)) for name, nodes in functions.items()},
    )


class _NewerTypes(ast.NodeTransformer):
    """Writes `List[int]` as `list[int]`, and `Optional` and `Union` with `|`, None last."""

    def __init__(self, module: ast.Module) -> None:
        self._typing = {}  # by how the module spells each name
        for node in ast.walk(module):
            match node:
                case ast.ImportFrom(module="typing" | "typing_extensions"):
                    self._typing |= {alias.name: alias.name for alias in node.names if not alias.asname}
                case ast.Import():
                    for prefix in (
                        alias.asname or "typing" for alias in node.names if alias.name == "typing"
                    ):
                        self._typing |= {f"{prefix}.{name}": name for name in (*_ALIASES, *_UNIONS)}

    def visit(self, node: ast.AST) -> Any:
        if (name := self._name(node)) in _ALIASES:
            return ast.Name(name.lower(), ast.Load())
        node = self.generic_visit(node)
        if isinstance(node, ast.Subscript) and (name := self._name(node.value)) in _UNIONS:
            given = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            return _union([*given, ast.Constant(None)] if name == "Optional" else given)
        if isinstance(node, ast.BinOp) and "None" in map(ast.unparse, _members(node)):
            return _union([node])
        return node

    def _name(self, node: ast.AST) -> str:
        return self._typing.get(ast.unparse(node), "") if isinstance(node, (ast.Name, ast.Attribute)) else ""


def _members(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return _members(node.left) + _members(node.right)
    return [node]


def _union(nodes: list[ast.expr]) -> ast.expr:
    members = {ast.unparse(member): member for node in nodes for member in _members(node)}
    ordered = [members[text] for text in sorted(members, key=lambda text: text == "None")]
    return reduce(lambda left, right: ast.BinOp(left, ast.BitOr(), right), ordered)


def _definitions(node: ast.AST, scope: str) -> Iterator[tuple[str, ast.AST]]:
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield scope + child.name, child
            case ast.ClassDef():
                yield from _definitions(child, f"{scope}{child.name}.")
            case ast.Assign():
                yield from ((scope + to.id, child.value) for to in child.targets if isinstance(to, ast.Name))
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                yield scope + name, value
            case _ if not isinstance(child, ast.expr):
                yield from _definitions(child, scope)


def _mentions(owner: str, definitions: Sequence[ast.AST]) -> Iterator[str]:
    for node in (node for definition in definitions for node in ast.walk(definition)):
        match node:
            case ast.Name():
                yield node.id
            case ast.Attribute(value=ast.Name(id="self" | "cls")):
                yield f"{owner}.{node.attr}"


def _hash(nodes: Sequence[ast.AST]) -> str:
    return hashlib.sha256(ascii([ast.dump(node) for node in nodes]).encode()).hexdigest()
