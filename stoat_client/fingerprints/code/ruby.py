"""Ruby: what defines a symbol. An instance method and a class method of one name count as one."""

from collections.abc import Iterable, Iterator

import tree_sitter_ruby
from tree_sitter import Node

from stoat_client.fingerprints.code.forms import text_of
from stoat_client.fingerprints.code.languages import Context, Definition, Language, container, named, wrapper
from stoat_client.fingerprints.code.ruby_forms import NORMALISER
from stoat_client.fingerprints.code.rules import each
from stoat_client.fingerprints.code.symbols import Symbols

_METHODS = each("method singleton_method", named("function"))
_VISIBILITY = ("public", "protected", "private", "module_function")
_AMENDING = (*_VISIBILITY, "private_class_method", "public_class_method", "private_constant", "undef_method")
_ATTRIBUTES = ("attr", "attr_reader", "attr_writer", "attr_accessor")


def _dotted(node: Node | None) -> str:
    return text_of(node).replace("::", ".").lstrip(".")


def _class(node: Node) -> Iterable[Definition]:
    return [Definition(_dotted(node.child_by_field_name("name")), "type", node.child_by_field_name("body"))]


def _singleton_class(node: Node) -> Iterable[Definition]:
    owner = tuple(node.children_by_field_name("value"))
    return [Definition("", "scope", node.child_by_field_name("body"), owner)]


def _block_body(call: Node | None) -> Node | None:
    block = call.child_by_field_name("block") if call else None
    return block.child_by_field_name("body") if block else None


def _assignment(statement: Node) -> Iterator[Definition]:
    node: Node | None = statement
    while node and node.type in ("assignment", "operator_assignment"):
        left, node = node.children[0], node.child_by_field_name("right")
        for target in left.named_children if left.type == "left_assignment_list" else [left]:
            if target.type in ("constant", "scope_resolution"):
                yield Definition(_dotted(target), "constant", _block_body(node))
            elif target.type in ("element_reference", "call"):
                yield Definition(_dotted(target.children[0]), "amendment")


def _call(node: Node) -> Iterator[Definition]:
    """`private def a`, `attr_reader :a`, `private :a`, and blocks such as `included do` that hold methods."""
    method, arguments = text_of(node.child_by_field_name("method")), node.child_by_field_name("arguments")
    if arguments:
        yield from wrapper(_METHODS)(arguments)
        names = [text_of(each)[1:] for each in arguments.named_children if each.type == "simple_symbol"]
        if method in _ATTRIBUTES:
            yield from (Definition(name, "function") for name in names)
        elif method in ("define_method", "alias_method") and names:
            yield Definition(names[0], "function")
        elif method in _AMENDING:
            yield from (Definition(name, "amendment") for name in names)
    yield Definition(_dotted(node.child_by_field_name("receiver")), "amendment")
    yield Definition("", "scope", _block_body(node), (method,))


def _alias(node: Node) -> Iterable[Definition]:
    return [Definition(text_of(node.child_by_field_name("name")).removeprefix(":"), "function")]


def _modified(node: Node) -> Iterable[Definition]:
    """`X = 1 unless defined?(X)`."""
    return wrapper({**_METHODS, "assignment": _assignment})(node)


def _visibilities(nodes: list[Node]) -> Iterator[Context]:
    current = "public"
    for node in nodes:
        if node.type == "identifier" and text_of(node) in _VISIBILITY:
            current = text_of(node)
        yield (current,) if current != "public" and node.type in ("method", "call") else ()


def _heredocs(node: Node) -> Iterator[Node]:
    """A heredoc that opens on a definition's last line has its text outside the definition's node."""
    if "<<" not in text_of(node).rpartition("\n")[2]:
        return
    last_row, _ = node.end_point
    current: Node | None = node
    while current:
        following = current.next_sibling
        if following and following.start_point[0] > last_row:
            return
        if following and following.type == "heredoc_body":
            yield following
            last_row, _ = following.end_point
        current = following or current.parent


LANGUAGE = Language(
    scheme="ruby.1",
    packages=("tree-sitter-ruby",),
    grammar=tree_sitter_ruby.language,
    definitions={
        **_METHODS,
        **each("class module", _class),
        **each("assignment operator_assignment", _assignment),
        **each("if elsif else then begin rescue", container),
        **each("if_modifier unless_modifier", _modified),
        "alias": _alias,
        "binary": named("amendment", name="left"),
        "call": _call,
        "singleton_class": _singleton_class,
        "unless": lambda node: [
            Definition("", "scope", node, ("not", *node.children_by_field_name("condition")))
        ],
    },
    suffixes=_heredocs,
    contexts=_visibilities,
    implicit_self=True,
    normaliser=NORMALISER,
)


def read(path: str, text: bytes) -> Symbols:
    return Symbols(LANGUAGE, text)
