"""Pins in pom.xml: properties, and dependencies, plugins and the parent by `[group:]artifact`."""

import re
from collections import defaultdict
from collections.abc import Iterator

from stoat_client.fingerprints.documents import xml_elements
from stoat_client.fingerprints.documents.pins import Elsewhere, Pin, WithPins
from stoat_client.fingerprints.documents.values import Keys
from stoat_client.fingerprints.documents.xml_elements import Element
from stoat_client.fingerprints.outlines import Outline
from stoat_client.fingerprints.parts import Span, Unreadable
from stoat_common.anchors.digests import digest
from stoat_common.anchors.targets import Target

_ARTIFACTS = ("dependency", "plugin", "parent", "extension", "path")
_REFERENCE = re.compile(r"\$\{([^${}]+)\}")
_MAX_EXPANSIONS, _MAX_NESTING, _MAX_CHARACTERS = 2000, 20, 1000  # for one pin; a longer value is hashed
_INHERITED = "the parent or BOM that manages it, as in pom.xml#parent"

Properties = dict[str, list[tuple[str, Element]]]  # each definition, after its profile


def read(path: str, text: bytes) -> Outline:
    elements = list(xml_elements.parse(text).walk())
    properties: Properties = defaultdict(list)
    for element, above in elements:
        tags = [each.tag for each in (*above[1:], element)]
        if above[-1].tag == "properties" and above[-2].tag in ("project", "profile"):
            properties[element.tag].append((_profile(above), element))
        elif tags[:-1] in (["project"], ["project", "parent"]) and not element.children:
            properties[".".join(tags)].append(("", element))
    for name in ("version", "groupId"):
        if inherited := properties.get(f"project.parent.{name}"):
            properties.setdefault(f"project.{name}", inherited)
    parent = _parent_path(properties)
    pins = [pin for element, above in elements for pin in _artifact_pins(element, above, properties, parent)]
    for name in properties:
        resolver = _Resolver(properties)
        pins.append(Pin(name, digest(resolver.expanded(f"${{{name}}}")), resolver.spans))
    return WithPins(Keys("maven.1", []), pins)


def _parent_path(properties: Properties) -> str:
    """Empty if there is no parent, or an empty `relativePath` says that it is not in this repository."""
    if "project.parent.artifactId" not in properties:
        return ""
    given = properties.get("project.parent.relativePath")
    path = given[0][1].text if given else ".."
    return f"{path}/pom.xml" if path and not path.endswith(".xml") else path


def _profile(above: tuple[Element, ...]) -> str:
    return "".join(each.text_of("id") for each in above if each.tag == "profile")


def _artifact_pins(
    element: Element, above: tuple[Element, ...], properties: Properties, parent: str
) -> Iterator[Pin]:
    if element.tag not in _ARTIFACTS or not element.text_of("artifactId"):
        return
    resolver = _Resolver(properties)
    terms = repr(([each.tag for each in above], _profile(above), resolver.hashed(element)))
    group, artifact, version = (
        resolver.expanded(element.text_of(tag)) for tag in ("groupId", "artifactId", "version")
    )
    unset = _REFERENCE.search(version)
    elsewhere = None
    if not version:
        elsewhere = Elsewhere(_INHERITED, (Target(parent, artifact),) if parent else ())
    elif unset and unset[1] not in properties:
        places = (Target(parent, unset[1]),) if parent else ()
        elsewhere = Elsewhere(f"the pom.xml that sets {unset[1]}", places)
    for name in (artifact, f"{group}:{artifact}" if group else "", "parent" * (element.tag == "parent")):
        if name:
            yield Pin(name, terms, [element.span, *resolver.spans], elsewhere)


class _Resolver:
    """Replaces `${property}` by its value, and notes the lines that it drew on."""

    def __init__(self, properties: Properties) -> None:
        self._properties = properties
        self.spans: list[Span] = []

    def hashed(self, element: Element) -> str:
        children = [self.hashed(child) for child in element.children]
        if element.tag in _ARTIFACTS:  # elsewhere the order may matter
            children.sort()
        attributes = sorted((name, self.expanded(value)) for name, value in element.attributes.items())
        return digest(repr((element.tag, attributes, self.expanded(element.text), children)))

    def expanded(self, text: str, within: tuple[str, ...] = ()) -> str:
        return _REFERENCE.sub(lambda reference: self._value(reference, within), text)

    def _value(self, reference: re.Match[str], within: tuple[str, ...]) -> str:
        """Which profile is active is not known, so the values of all of them count."""
        definitions = self._properties.get(reference[1])
        if not definitions or reference[1] in within:
            return reference[0]
        self.spans += (element.span for _, element in definitions)
        if len(self.spans) > _MAX_EXPANSIONS or len(within) > _MAX_NESTING:
            raise Unreadable("one of its values depends on too many properties")
        values = (f"{profile}={each.text}" if profile else each.text for profile, each in definitions)
        value = self.expanded("|".join(values), (*within, reference[1]))
        return value if len(value) < _MAX_CHARACTERS else digest(value)
