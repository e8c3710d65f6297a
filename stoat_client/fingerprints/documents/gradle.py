"""Pins and settings in Gradle's scripts, in Groovy or Kotlin, and in gradle.properties.

A dependency is named by `artifact` or `group:artifact`, a plugin by its id, and a setting by its name.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from stoat_client.fingerprints.documents.pins import Elsewhere, Pin, WithPins
from stoat_client.fingerprints.documents.values import Keys
from stoat_client.fingerprints.documents.variables import Code, pin_with_variables
from stoat_client.fingerprints.outlines import Outline, decoded, limit_depth
from stoat_client.fingerprints.parts import Unreadable
from stoat_client.fingerprints.statements import continued_lines
from stoat_common.anchors.digests import digest
from stoat_common.anchors.targets import Target

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|(\"\"\"|''').*?(?:\1|\Z)"""
    r"""|"(?:\$\{[^{}\n]*+\}|[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|\w+|[^ \t]""",
    re.DOTALL,
)
_CONTINUING = (",", "=", "+", ".", "?", ":", "&", "|", "\\")
# These are matched against a statement's tokens, joined by spaces, with its strings in double quotes.
_COORDINATES = re.compile(r'"(?P<group>[\w.${}-]+):(?P<name>[\w.${}-]+)(?::(?P<version>[^ ]*))?"')
_FIELD = re.compile(r'\b(group|name|version) [:=] "?([^" ]+)')
_PLUGIN = re.compile(
    r'(?:id|kotlin) (?:\( )?"(?P<name>[\w.-]+)"(?: \))?(?: \.)?(?: version (?P<version>.*))?'
)
_ASSIGNED = re.compile(
    r"(?:(?:def|val|var|const|final|String) )*+(?:\w+ \. )*+(\w+)(?: : \w+)? (?:\+? ?=|by extra \()"
    r'|(?:\w+ \. )*+(?:set \(|(?:ext|extra) \[) "([\w.-]+)"'
    r"|(\w+Sdk(?:Version)?|\w+Compatibility) "
)
_MAX_SURROUNDING_TOKENS = 2000
_ACCESSOR = re.compile(r"(?<!\. )\blibs((?: \. \w+\b(?! \())+)")
_CATALOG = "gradle/libs.versions.toml"
_SCRIPTS = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")


@dataclass
class _Statement:
    first: int
    last: int = 0
    tokens: list[str] = field(default_factory=list)  # up to its block, if it has one
    block: list["_Statement"] = field(default_factory=list)

    def all_tokens(self) -> list[str]:
        inner = [token for statement in self.block for token in (*statement.all_tokens(), ";")]
        return [*self.tokens, "{", *inner, "}"] if inner else self.tokens


def read(path: str, text: bytes) -> Outline:
    pins = _property_pins(decoded(text)) if path.endswith(".properties") else _script_pins(decoded(text))
    return WithPins(Keys("gradle.1", []), pins)


def _property_pins(text: str) -> Iterator[Pin]:
    values: dict[str, list[str]] = defaultdict(list)
    for line, span in continued_lines(re.sub(r"(?m)^[ \t]*[#!].*", "", text)):
        if setting := re.match(r"\s*([^\s=:]+)\s*[=:]?\s*(.*)", line, re.DOTALL):
            earlier = values[setting[1]]
            yield Pin(setting[1], f"{len(earlier)} {setting[2]}", [span])  # the last one wins
            earlier.append(setting[2])


def _script_pins(text: str) -> Iterator[Pin]:
    statements = list(_with_surroundings(_parse(text), []))
    assignments = defaultdict(list)
    for statement, around in statements:
        if assigned := _ASSIGNED.match(" ".join(statement.tokens)):
            assignments[assigned[assigned.lastindex or 0]].append(_code(statement, around))
    for name, code in assignments.items():
        yield pin_with_variables(name, code, assignments)
    for statement, around in statements:
        declared = list(_declared(statement))
        aliases = [found.replace(" ", "")[1:] for found in _ACCESSOR.findall(" ".join(statement.tokens))]
        if not (declared or aliases):
            continue
        pin = pin_with_variables("", [_code(statement, around)], assignments)
        has_version = bool({"version", "+"}.intersection(statement.all_tokens()))
        for names, version in declared:
            elsewhere = None
            variables = re.findall(r"[A-Za-z_]\w*", version.partition("$")[2])
            if variables and not any(variable in assignments for variable in variables):
                elsewhere = _set_elsewhere(variables)
            elif not (version or has_version):
                places = tuple(Target(script, names[-1]) for script in _SCRIPTS)
                elsewhere = Elsewhere("the catalog, platform (BOM) or plugin block that sets it", places)
            yield from (pin._replace(package=name, elsewhere=elsewhere) for name in names)
        for name in aliases:
            elsewhere = Elsewhere("its version catalog", (Target(_CATALOG, f"libs.{name}"),))
            yield from (pin._replace(package=each, elsewhere=elsewhere) for each in (f"libs.{name}", name))


def _set_elsewhere(variables: list[str]) -> Elsewhere:
    """`variables` are the words of an expression such as `rootProject.okhttpVersion`."""
    places = [Target(file, variables[-1]) for file in ("gradle.properties", *_SCRIPTS)]
    if variables[0] == "libs":
        places = [Target(_CATALOG, ".".join(variables).removesuffix(".get"))]
    return Elsewhere(f"the file that sets it, as in {places[0]}", tuple(places))


def _declared(statement: _Statement) -> Iterator[tuple[list[str], str]]:
    """The names and the version of each dependency or plugin in a statement."""
    text = " ".join(statement.tokens)
    found = [match.groupdict("") for match in _COORDINATES.finditer(text)]
    fields = dict(_FIELD.findall(text))
    for each in [*found, *([fields] if "group" in fields and "name" in fields else [])]:
        yield [each["name"], f"{each['group']}:{each['name']}"], each.get("version", "")
    if plugin := _PLUGIN.match(text):
        prefix = "org.jetbrains.kotlin." if text.startswith("kotlin") else ""
        yield [prefix + plugin["name"]], plugin["version"] or ""


def _code(statement: _Statement, around: list[str]) -> Code:
    """A call's parentheses are optional in Groovy."""
    tokens = statement.all_tokens()
    if tokens[1:2] == ["("] and tokens[-1] == ")" and tokens.count("(") == 1:
        tokens = [tokens[0], *tokens[2:-1]]
    used = (token.partition("$")[2] if " " in token or ":" in token else token for token in around + tokens)
    words = [word for token in used for word in (token.strip('"'), *re.findall(r"\w+", token))]
    return Code(digest(repr((around, tokens))), words, (statement.first, statement.last))


def _with_surroundings(block: list[_Statement], around: list[str]) -> Iterator[tuple[_Statement, list[str]]]:
    header: list[str] = []
    for statement in block:
        header = header + statement.tokens if statement.tokens[:1] == ["else"] else statement.tokens
        yield statement, around
        if statement.block:
            if len(around) + len(header) > _MAX_SURROUNDING_TOKENS:
                raise Unreadable("the conditions around one of its blocks are too long")
            yield from _with_surroundings(statement.block, around + header)


def _parse(text: str) -> list[_Statement]:
    """Statements end at a line break outside brackets, unless the code on either side of it goes on."""
    unclosed, depths = [_Statement(1)], [0]
    line, has_ended = 1, True
    for match in _TOKEN.finditer(text):
        token, block = match[0], unclosed[-1].block
        if token in ("\n", ";"):
            goes_on = (
                token == "\n" and block and block[-1].tokens[-1:] and block[-1].tokens[-1] in _CONTINUING
            )
            has_ended = has_ended or not (depths[-1] or goes_on)
        elif token == "}" and len(unclosed) > 1:
            unclosed.pop().last = line
            depths.pop()
            has_ended = not depths[-1]
        elif not token.startswith(("//", "/*")):
            if not block or (has_ended and token not in (*_CONTINUING, "{")):
                block.append(_Statement(line))
            has_ended, block[-1].last = token == "{", line + token.count("\n")
            if token == "{":
                unclosed.append(block[-1])
                depths.append(0)
                limit_depth(len(depths))
            else:
                is_plain = re.fullmatch(r"""'[^"'$\\]*'""", token)
                block[-1].tokens.append(f'"{token[1:-1]}"' if is_plain else token)
                depths[-1] = max(0, depths[-1] + (token in "([") - (token in ")]"))
        line += token.count("\n")
    return unclosed[0].block
