"""XML as a tree that knows its lines."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from stoat_client.fingerprints.outlines import limit_depth
from stoat_client.fingerprints.parts import Span, Unreadable


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    span: Span
    children: list["Element"] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    def text_of(self, tag: str) -> str:
        return next((child.text for child in self.children if child.tag == tag), "")

    def walk(self, *above: "Element") -> Iterator[tuple["Element", tuple["Element", ...]]]:
        """Each element below this one in the order in which they end, with those above it."""
        for child in self.children:
            yield from child.walk(*above, self)
            yield child, (*above, self)


def parse(text: bytes) -> Element:
    """A nameless element that holds the document's root."""
    parser = expat.ParserCreate("utf-8")
    unclosed = [Element("", {}, (1, 1))]

    def start(tag: str, attributes: dict[str, str]) -> None:
        limit_depth(len(unclosed))
        unclosed.append(Element(tag, attributes, (parser.CurrentLineNumber, 0)))

    def end(tag: str) -> None:
        element = unclosed.pop()
        element.span = (element.span[0], parser.CurrentLineNumber)
        unclosed[-1].children.append(element)

    def refuse_doctype(*_: object) -> None:
        raise Unreadable("it has a DOCTYPE, and Stoat expands no entities")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda data: unclosed[-1].pieces.append(data)
    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(text, True)
    except expat.ExpatError as problem:
        raise Unreadable(f"it is not valid XML at line {problem.lineno}") from None
    return unclosed[0]
