"""Terraform and other HCL. Blocks have Terraform's own addresses: `aws_vpc.main`, `var.region`."""

import re
from collections.abc import Iterator

import tree_sitter_hcl
from tree_sitter import Node

from stoat_client.fingerprints.code.forms import Normaliser, text_of
from stoat_client.fingerprints.code.languages import Definition, Language, container
from stoat_client.fingerprints.code.rules import children_of, each, verbatim, without
from stoat_client.fingerprints.code.symbols import Symbols
from stoat_client.fingerprints.parts import Part

_KEYWORDS = {"resource.": "", "variable.": "var.", "locals.": "local."}


def _address(name: str) -> str:
    return re.sub(r"^\w+\.", lambda keyword: _KEYWORDS.get(keyword[0], keyword[0]), name)


def _block(node: Node) -> Iterator[Definition]:
    name = ".".join(text_of(label).strip('"') for label in children_of(node, "identifier", "string_lit"))
    body = next(iter(children_of(node, "body")), None)
    yield (
        Definition("local", "scope", body)
        if name == "locals"
        else Definition(_address(name), "constant", body)
    )


class _Blocks(Symbols):
    def find(self, selector: str) -> Part | None:
        return super().find(selector) or super().find(_address(selector))


_LANGUAGE = Language(
    scheme="terraform.1",
    packages=("tree-sitter-hcl",),
    grammar=tree_sitter_hcl.language,
    definitions={
        "attribute": lambda node: [Definition(text_of(node.named_child(0)), "constant")],
        "block": _block,
        "body": container,
    },
    normaliser=Normaliser(
        readers=each("string_lit template_expr", verbatim),  # the grammar drops spaces in them
        rules=each("tuple object function_arguments", without(",")),
    ),
)


def read(path: str, text: bytes) -> Symbols:
    return _Blocks(_LANGUAGE, text)
