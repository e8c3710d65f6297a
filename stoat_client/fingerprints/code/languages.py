"""`Language`, which describes one programming language, and helpers for writing one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Literal, NamedTuple

from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Form, Normaliser, text_of

Role = Literal["function", "constant", "type", "module", "scope", "amendment"]
Context = tuple[Node | str, ...]  # code outside a definition that decides what it means


class Definition(NamedTuple):
    """One name that a node defines.

    A scope is not a symbol: the definitions inside it inherit its name and context. An amendment,
    such as `LIMITS["a"] = 1`, counts as part of a symbol that the file defines.
    """

    name: str
    role: Role
    body: Node | None = None  # where its members are
    context: Context = ()
    this: str = ""  # what a method calls its own object, where the programmer chooses


DefinitionFinder = Callable[[Node], Iterable[Definition]]


@dataclass(frozen=True)
class Language:
    scheme: str  # raise its number with any change to what is hashed
    packages: tuple[str, ...]  # the distributions whose versions go into a fingerprint
    grammar: Callable[[], object]
    definitions: Mapping[str, DefinitionFinder]  # by node kind
    normaliser: Normaliser
    prefixes: tuple[str, ...] = ()  # kinds of node that belong to the definition after them
    suffixes: Callable[[Node], Iterable[Node]] = lambda node: ()  # the rest of a definition, after its node
    contexts: Callable[[list[Node]], Iterable[Context]] = lambda nodes: repeat(())  # one for each sibling
    respelling: Callable[[bytes], Callable[[Form], Form]] = lambda text: (
        lambda form: form
    )  # of a file's types
    implicit_self: bool = False  # a bare name can mean a member of the enclosing type


def named(role: Role, body: str = "", name: str = "name") -> DefinitionFinder:
    """For a node that has its names, and perhaps its members, in fields."""

    def define(node: Node) -> Iterable[Definition]:
        members = node.child_by_field_name(body) if body else None
        names = (text_of(each).strip("'\"") for each in node.children_by_field_name(name) if each.is_named)
        return [Definition(each, role, members) for each in names]

    return define


def container(node: Node) -> Iterable[Definition]:
    """For a node that only holds definitions. Those in a branch depend on its condition."""
    branch = ("else",) if node.type.startswith("else") or node.type.endswith("else") else ()
    return [Definition("", "scope", node, (*branch, *node.children_by_field_name("condition")))]


def wrapper(definitions: Mapping[str, DefinitionFinder]) -> DefinitionFinder:
    """For a node, such as `export`, that belongs to the definitions directly inside it."""

    def define(node: Node) -> Iterator[Definition]:
        for child in node.named_children:
            if find := definitions.get(child.type):
                yield from find(child)

    return define


def position_contexts(
    nodes: list[Node], kinds: tuple[str, ...], restarts: Callable[[Node], bool]
) -> Iterator[Context]:
    """Contexts for members that take their value from their position, as in an enum."""
    start: Context = ()
    distance = 0
    for node in nodes:
        if node.type in kinds:
            start, distance = ((node,), 0) if restarts(node) else (start, distance + 1)
        yield (*start, str(distance)) if node.type in kinds and distance else ()


def has_value(node: Node) -> bool:
    return node.child_by_field_name("value") is not None
