"""What an anchor may say after its place: `contains TEXT`, `lacks TEXT` or `is absent`."""

import re
from typing import Literal, NamedTuple, cast

from stoat_common.anchors.targets import MAX_LENGTH, InvalidTarget, Target, parse_target

Verb = Literal["contains", "lacks", "is absent"]
MAX_QUOTATION = 200
REDACTED = "REDACTED"  # what redaction leaves: a plain word, which breaks neither YAML nor Markdown

# The `reason` of a finding for an anchor with a condition, if its place has changed.
CHANGED_AROUND, BROKEN = "changed_around", "condition_broken"

_VERB = re.compile(r"\s(?:(contains|lacks)\s|is absent$)")


class Condition(NamedTuple):
    verb: Verb
    text: str = ""  # the quotation, or the part that is absent


NO_FILE = Condition("is absent")


class Claim(NamedTuple):
    """A whole anchor. The place of an absent part is its file, which is all that there is to follow."""

    place: Target
    condition: Condition | None = None

    def __str__(self) -> str:
        if not self.condition:
            return str(self.place)
        verb, text = self.condition
        if verb == "is absent":
            return f"{Target(self.place.path, text)} {verb}"
        return f"{self.place} {verb} {text}"

    @classmethod
    def of(cls, place: Target, condition: Condition | None) -> "Claim":
        if condition and place.lines:
            raise InvalidTarget(f"Put `{condition.verb}` after a file, a symbol or a key, not after lines.")
        if condition and condition.verb == "is absent":
            return cls(Target(place.path), Condition("is absent", place.selector))
        return cls(place, condition)


def split_condition(text: str) -> tuple[str, Condition | None]:
    """The place as it was typed, and the condition after it."""
    text = text.strip()
    if len(text) > MAX_LENGTH:
        raise InvalidTarget(f"An anchor can have at most {MAX_LENGTH:,} characters.")
    found = _VERB.search(text)
    if not found:
        return text, None
    place = text[: found.start()].rstrip()
    if not found[1]:
        return place, Condition("is absent")
    quotation = re.sub(r"\s*[\t\n\r]\s*", " ", text[found.end() :].strip())
    if len(quotation) > MAX_QUOTATION:
        raise InvalidTarget(f"`{found[1]}` takes a quotation of at most {MAX_QUOTATION} characters.")
    if not quotation.isprintable():
        raise InvalidTarget(f"The quotation {quotation!a} holds an invisible character.")
    return place, Condition(cast(Verb, found[1]), quotation)


def parse_anchor(text: str) -> Claim:
    place, condition = split_condition(text)
    return Claim.of(parse_target(place), condition)


def path_of(anchor: str) -> str:
    return parse_anchor(anchor).place.path


def place_of_use(name: str, user: str) -> Target:
    """Where one of an anchor's `changed_uses` is. Only one in another file is named with its path."""
    return parse_target(name) if "#" in name else Target(path_of(user), name)
