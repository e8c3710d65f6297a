"""Package versions and properties in MSBuild files, such as a .csproj or Directory.Packages.props."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from stoat_client.fingerprints.documents import xml_elements
from stoat_client.fingerprints.documents.pins import Elsewhere, Pin, WithPins
from stoat_client.fingerprints.documents.values import Keys
from stoat_client.fingerprints.outlines import Outline
from stoat_client.fingerprints.parts import Span, Unreadable
from stoat_common.anchors.digests import digest
from stoat_common.anchors.targets import Target

_PACKAGE_ITEMS = ("packagereference", "packageversion", "globalpackagereference", "packagedownload")
_PACKAGES, _SHARED = "Directory.Packages.props", "Directory.Build.props"
_MAX_RELATED = 200
_PROPERTY = re.compile(r"\$\(([\w-]+)")


@dataclass
class _Element:
    tag: str
    parent: str
    fields: dict[str, str]  # attributes and, as MSBuild treats them alike, child elements
    conditions: str  # of the elements around it
    span: Span
    value: str


def read(path: str, text: bytes) -> Outline:
    elements = [_element(element, above) for element, above in xml_elements.parse(text).walk()]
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
    unset = [name for name in _PROPERTY.findall(version or "") if name.lower() not in properties]

    def elsewhere(name: str) -> Elsewhere | None:
        if unset:
            advice = f"the file that sets the property, as in {_SHARED}#{unset[-1]}"
            return Elsewhere(advice, (Target(_PACKAGES, unset[-1]), Target(_SHARED, unset[-1])))
        return None if version else Elsewhere(_PACKAGES, (Target(_PACKAGES, name),))

    pin = _pin("", [package], properties)
    return [
        pin._replace(package=name, elsewhere=elsewhere(name)) for name in map(str.strip, names.split(";"))
    ]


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
    return Pin(name, digest("".join(terms)), [element.span for element in pending])


def _element(element: xml_elements.Element, above: tuple[xml_elements.Element, ...]) -> _Element:
    conditions = "".join(
        _fields(outer).get("condition", "") + "otherwise" * (inner.tag == "Otherwise")
        for outer, inner in pairwise((*above, element))
    )
    fields = _fields(element)
    for child in element.children if element.tag.lower() in _PACKAGE_ITEMS else ():
        name = child.tag.lower()
        fields[name] = fields.get(name, "") + _fields(child).get("condition", "") + child.text
    return _Element(element.tag, above[-1].tag.lower(), fields, conditions, element.span, element.text)


def _fields(element: xml_elements.Element) -> dict[str, str]:
    return {name.lower(): value.strip() for name, value in element.attributes.items()}
