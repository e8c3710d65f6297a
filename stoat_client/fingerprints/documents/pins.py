"""A dependency's pin: everything that a manifest says about one package, found by the package's name."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from stoat_client.fingerprints.documents.values import Value, mapping
from stoat_client.fingerprints.outlines import Outline, merge_spans
from stoat_client.fingerprints.parts import Part, Span, Unanchorable
from stoat_common.anchors.digests import fingerprint

_REQUIREMENT_LISTS = """project.dependencies project.optional-dependencies.* dependency-groups.*
    build-system.requires tool.uv.dev-dependencies tool.uv.constraint-dependencies
    tool.uv.override-dependencies tool.pdm.dev-dependencies.* tool.hatch.envs.*.dependencies"""
_PYTHON_TABLES = """tool.poetry.dependencies tool.poetry.dev-dependencies tool.poetry.group.*.dependencies
    tool.uv.sources"""
_NPM_TABLES = """dependencies devDependencies peerDependencies optionalDependencies overrides resolutions
    pnpm.overrides"""
_CARGO_TABLES = """dependencies dev-dependencies build-dependencies workspace.dependencies patch.*
    target.*.dependencies target.*.dev-dependencies target.*.build-dependencies"""
_COMPOSER_TABLES = "require require-dev conflict replace provide config.platform"
_REQUIREMENT = re.compile(r"\s*([\w.-]+)\s*(?:\[([^\]]*)\])?([^;]*)(.*)", re.DOTALL)


class Pin(NamedTuple):
    package: str
    terms: str  # the section or condition, and the version
    spans: list[Span]
    version_file: str = ""  # where to look, if this entry leaves the version to another place


class WithPins(Outline):
    """A manifest's pins beside its keys. A name that is both, like `prettier` in package.json, means both."""

    noun = "key or dependency"

    def __init__(self, keys: Outline, pins: Iterable[Pin], normal_name: Callable[[str], str] = str) -> None:
        self._keys, self._pins, self._normal_name = keys, list(pins), normal_name

    def packages(self) -> Iterable[str]:
        return dict.fromkeys(pin.package for pin in self._pins)

    def names(self) -> Iterable[str]:
        return dict.fromkeys([*self.packages(), *self._keys.names()])

    def quotable(self, part: Part) -> list[str]:
        is_pin = any(self._normal_name(pin.package) == self._normal_name(part.name) for pin in self._pins)
        return [] if is_pin else self._keys.quotable(part)

    def find(self, selector: str) -> Part | None:
        key, wanted = self._keys.find(selector), self._normal_name(selector)
        pins = [pin for pin in self._pins if self._normal_name(pin.package) == wanted]
        if not pins:
            return key
        if all(pin.version_file for pin in pins):
            # Anchored here, the pin would stay valid through every upgrade.
            raise Unanchorable(
                f"The version of {selector} is not in this file. Anchor it in {pins[0].version_file}."
            )
        content = repr([sorted({pin.terms for pin in pins}), key.fingerprint if key else ""])
        spans = [span for pin in pins for span in pin.spans] + list(key.spans if key else ())
        return Part(selector, fingerprint("pin.1", f"pin {content}"), merge_spans(spans))


def python_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def cargo_name(name: str) -> str:
    return name.replace("_", "-")


def python_pins(document: Value) -> Iterator[Pin]:
    for section, _, value in _entries(document, _REQUIREMENT_LISTS):
        yield from requirement_pins(section, value.text or "", value.spans)
    for section, name, value in _entries(document, _PYTHON_TABLES):
        yield Pin(name, f"{section} {_as_table(value).digest}", value.spans)


def requirement_pins(section: str, text: str, spans: list[Span]) -> Iterator[Pin]:
    """The pin in a requirement such as `django[argon2]>=5; python_version > "3.9"`, if it is one."""
    if requirement := _REQUIREMENT.match(text):
        name, extras, versions, marker = requirement.groups("")
        clauses = [sorted("".join(listed.split()).strip("()").split(",")) for listed in (extras, versions)]
        words = [word.strip("'\"") for word in re.findall(r""""[^"]*"|'[^']*'|\w+|\S""", marker)]
        yield Pin(name, f"{section} {clauses} {words}", spans)


def composer_pins(document: Value) -> Iterator[Pin]:
    for section, name, value in _entries(document, _COMPOSER_TABLES):
        yield Pin(name, f"{section} {value.digest}", value.spans)


def npm_pins(document: Value) -> Iterator[Pin]:
    for section, key, value in _entries(document, _NPM_TABLES):
        name = re.sub(r"^\*\*/|(?<=[^/])@.*", "", key)  # overrides can read `**/react` or `react@17`
        version_file = "the workspace's catalog" if (value.text or "").startswith("catalog:") else ""
        yield Pin(name, f"{section} {key} {value.digest}", value.spans, version_file)


def cargo_pins(document: Value) -> Iterator[Pin]:
    for section, name, value in _entries(document, _CARGO_TABLES):
        fields = dict(value.entries)
        version_file = "the workspace's Cargo.toml" if "workspace" in fields else ""
        for package in (name, fields["package"].text) if "package" in fields else (name,):
            yield Pin(package or name, f"{section} {_as_table(value).digest}", value.spans, version_file)


def _entries(document: Value, sections: str) -> Iterator[tuple[str, str, Value]]:
    for section in sections.split():
        for (*path, key), value in document.at(*section.split("."), "*"):
            yield ".".join(path), key, value


def _as_table(value: Value) -> Value:
    """`"1.0"` is short for `{ version = "1.0" }`."""
    return value if value.text is None else mapping([("version", value)])
