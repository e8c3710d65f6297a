"""Package versions and properties in MSBuild files, such as a .csproj or Directory.Packages.props."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from xml.parsers import expat

from stoat_client.fingerprints.documents.pins import Pin, WithPins
from stoat_client.fingerprints.documents.values import Keys
from stoat_client.fingerprints.outlines import Outline, limit_depth
from stoat_client.fingerprints.parts import Unreadable
from stoat_common.anchors.digests import digest

_PACKAGE_ITEMS = ("packagereference", "packageversion", "globalpackagereference", "packagedownload")
_MAX_RELATED = 200
_PROPERTY = re.compile(r"\$\(([\w-]+)")


@dataclass
class _Element:
    tag: str
    parent: str
    fields: dict[str, str]  # attributes and, as MSBuild treats them alike, child elements
    conditions: str  # of the elements around it
    lines: list[int]
    text: list[str] = field(default_factory=list)

    @property
    def value(self) -> str:
        return "".join(self.text).strip()


def read(path: str, text: bytes) -> Outline:
    elements = _Reader(text).elements
    properties = defaultdict(list)
    for element in elements:
        if element.parent == "propertygroup":
            properties[element.tag.lower()].append(element)
    packages = [element for element in elements if element.tag.lower() in _PACKAGE_ITEMS]
    pins = [pin for package in packages for pin in _pins(package, properties)]
    pins += [_pin(same[0].tag, same, properties) for same in properties.values()]
    return WithPins(Keys("msbuild.1", []), pins, str.lower)


def _pins(package: _Element, properties: dict[str, list[_Element]]) -> list[Pin]:
    fields = package.fields
    names = fields.get("include") or fields.get("update") or fields.get("remove", "")
    version = fields.get("versionoverride") or fields.get("version")
    version_file = "" if version else "Directory.Packages.props"
    for name in _PROPERTY.findall(version or ""):
        if name.lower() not in properties:
            version_file = f"the file that sets the property, as in Directory.Build.props#{name}"
    pin = _pin("", [package], properties)
    return [pin._replace(package=name.strip(), version_file=version_file) for name in names.split(";")]


def _pin(name: str, elements: list[_Element], properties: dict[str, list[_Element]]) -> Pin:
    """The elements together with the properties that they refer to, directly or not."""
    pending, seen, terms = list(elements), {name.lower()}, []
    for element in pending:
        if len(pending) > _MAX_RELATED:
            raise Unreadable(f"one of its values depends on more than {_MAX_RELATED} properties")
        fields = sorted(
            (key, value.lower() if key == "include" else value) for key, value in element.fields.items()
        )
        terms.append(repr((element.tag.lower(), element.conditions, fields, element.value)))
        for used in map(str.lower, _PROPERTY.findall(terms[-1])):
            if used not in seen:
                seen.add(used)
                pending += properties.get(used, [])
    return Pin(name, digest("".join(terms)), [(element.lines[0], element.lines[-1]) for element in pending])


class _Reader:
    def __init__(self, text: bytes) -> None:
        self.elements: list[_Element] = []
        self._open = [_Element("", "", {}, "", [])]
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = lambda data: self._open[-1].text.append(data)
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        try:
            parser.Parse(text, True)
        except expat.ExpatError as problem:
            raise Unreadable(f"it is not valid XML at line {problem.lineno}") from None

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        limit_depth(len(self._open))
        parent = self._open[-1]
        conditions = parent.conditions + parent.fields.get("condition", "")
        conditions += "otherwise" if tag == "Otherwise" else ""
        fields = {name.lower(): value.strip() for name, value in attributes.items()}
        self._open.append(
            _Element(tag, parent.tag.lower(), fields, conditions, [self._parser.CurrentLineNumber])
        )

    def _end(self, tag: str) -> None:
        element = self._open.pop()
        element.lines.append(self._parser.CurrentLineNumber)
        self.elements.append(element)
        if element.parent in _PACKAGE_ITEMS:
            fields = self._open[-1].fields
            fields[tag.lower()] = (
                fields.get(tag.lower(), "") + element.fields.get("condition", "") + element.value
            )

    def _refuse_doctype(self, *_: object) -> None:
        raise Unreadable("it has a DOCTYPE, and Stoat expands no entities")
