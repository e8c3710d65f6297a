"""The fields of a memory that a revision can change. All code that handles them reads this table."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

EXCERPT_LENGTH = 400  # of a body, where it is shown in brief
WORDING = "wording"


class EditableField(NamedTuple):
    # What recovery and import keep or replace as a whole. A change to the wording also ends all vouches.
    part: str
    # The event column that holds it. Redaction erases `text`, so anything that people type belongs there.
    column: Literal["text", "data"] = "text"


EDITABLE_FIELDS = {
    "title": EditableField(WORDING),
    "body": EditableField(WORDING),
    "kind": EditableField("kind", column="data"),
    "tags": EditableField("tags"),
    "applies_to": EditableField("applies_to"),
}
ERASABLE_FIELDS = tuple(name for name, field in EDITABLE_FIELDS.items() if field.column == "text")
WORDING_FIELDS = tuple(name for name, field in EDITABLE_FIELDS.items() if field.part == WORDING)


def parts_of(names: Iterable[str]) -> set[str]:
    """The parts that these fields belong to. Other names are ignored."""
    return {EDITABLE_FIELDS[name].part for name in names if name in EDITABLE_FIELDS}


def changes_wording(names: Iterable[str]) -> bool:
    return WORDING in parts_of(names)
