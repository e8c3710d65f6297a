"""A dependency's pin: everything that a manifest says about one package, found by the package's name."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from stoat_client.fingerprints.documents.values import Value, mapping
from stoat_client.fingerprints.outlines import Outline, merge_spans
from stoat_client.fingerprints.parts import Part, Span
from stoat_common.anchors.digests import fingerprint
from stoat_common.anchors.targets import Target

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


class Elsewhere(NamedTuple):
    """For an entry that leaves its version to another place."""

    advice: str  # where to anchor, if none of `places` has it
    places: tuple[Target, ...] = ()  # each path is tried from the entry's folder, then from those above


class Pin(NamedTuple):
    package: str
    terms: str  # the section or condition, and the version
    spans: list[Span]
    elsewhere: Elsewhere | None = None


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
        return [] if self.pins(part.name) else self._keys.quotable(part)

    def pins(self, package: str) -> list[Pin]:
        wanted = self._normal_name(package)
        return [pin for pin in self._pins if self._normal_name(pin.package) == wanted]

    def pins_at_key(self, part: Part) -> list[Pin]:
        """For a key such as `dependencies.serde`, or one inside it."""
        on_its_lines = (pin for pin in self._pins if set(merge_spans(pin.spans)) & set(part.spans))
        return [
            pin for pin in on_its_lines if re.search(rf"[.\"']{re.escape(pin.package)}(?![\w-])", part.name)
        ]

    def pins_of(self, part: Part) -> list[Pin]:
        return self.pins(part.name) or self.pins_at_key(part)

    def has_version_elsewhere(self, part: Part) -> bool:
        pins = self.pins_of(part)
        return bool(pins) and all(pin.elsewhere for pin in pins)

    def find(self, selector: str) -> Part | None:
        key, pins = self._keys.find(selector), self.pins(selector)
        if not pins:
            return key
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
        yield Pin(name, f"{section} {key} {value.digest}", value.spans, _in_catalog(name, value.text or ""))


def _in_catalog(package: str, version: str) -> Elsewhere | None:
    """As pnpm, Yarn and Bun keep their catalogs."""
    if not version.startswith("catalog:"):
        return None
    catalog = version.removeprefix("catalog:") or "default"
    tables = [f"catalogs.{catalog}", *(["catalog"] if catalog == "default" else [])]
    files = ("pnpm-workspace.yaml", ".yarnrc.yml", "package.json")
    places = [Target(file, f"{table}.{package}") for file in files for table in tables]
    places += [Target("package.json", f"workspaces.{table}.{package}") for table in tables]
    return Elsewhere("the workspace's catalog", tuple(places))


def npm_overrides(package: str) -> Elsewhere:
    """Where a workspace can set a package's version over what its members ask for."""
    tables = ("overrides", "resolutions", "pnpm.overrides")
    places = [Target("package.json", f"{table}.{package}") for table in tables]
    return Elsewhere("", (Target("pnpm-workspace.yaml", f"overrides.{package}"), *places))


def cargo_pins(document: Value) -> Iterator[Pin]:
    for section, name, value in _entries(document, _CARGO_TABLES):
        fields = dict(value.entries)
        shared = Target("Cargo.toml", f"workspace.dependencies.{name}")
        elsewhere = Elsewhere("the workspace's Cargo.toml", (shared,)) if "workspace" in fields else None
        for package in (name, fields["package"].text) if "package" in fields else (name,):
            yield Pin(package or name, f"{section} {_as_table(value).digest}", value.spans, elsewhere)


def _entries(document: Value, sections: str) -> Iterator[tuple[str, str, Value]]:
    for section in sections.split():
        for (*path, key), value in document.at(*section.split("."), "*"):
            yield ".".join(path), key, value


def _as_table(value: Value) -> Value:
    """`"1.0"` is short for `{ version = "1.0" }`."""
    return value if value.text is None else mapping([("version", value)])
