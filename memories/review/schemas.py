"""The arguments and results of review_memories and settle_memories."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, WithJsonSchema

from memories.schemas import RepositorySpelling, Slug, WrongNote
from stoat_common.anchors.doubt import CURSOR_PATTERN, MAX_SETTLED, SETTLING_TOOLS, Doubt
from stoat_common.anchors.states import State
from streams.operations.arguments import CHOICE, Arguments


class ReviewArguments(Arguments):
    mine: bool = Field(False, description="Only what this branch and its edits made stale.")
    after: Annotated[str, Field(max_length=200, pattern=CURSOR_PATTERN)] | None = None
    repository: RepositorySpelling | None = None


class ReviewedAnchor(BaseModel):
    target: str
    state: State
    moved_to: str | None = None
    diff: str | None = Field(None, description="Only the local client can add it.")


class ReviewedMemory(BaseModel):
    slug: str
    version: int
    title: str
    body: str
    immutable: bool = False
    doubt: Doubt | None = None
    doubt_cause: str | None = None
    reported_wrong: list[WrongNote] = Field([], exclude_if=lambda notes: not notes)
    anchors: list[ReviewedAnchor]


class Review(BaseModel):
    memories: list[ReviewedMemory]
    remaining: int
    next: str | None = Field(description="While more remain: pass it as `after`.")
    notice: str | None = None


class Settlement(Arguments):
    """What every item has. The rest of it goes to the tool that does its action."""

    slug: Slug
    expected_version: int
    action: Annotated[Literal["confirm", "revise", "archive"], CHOICE]


_TEXT = {"type": "string"}
_ITEM_SCHEMA = {
    "type": "object",
    "properties": {
        "slug": _TEXT,
        "expected_version": {"type": "integer"},
        "action": {**_TEXT, "enum": list(SETTLING_TOOLS)},
        "title": _TEXT,
        "body": _TEXT,
        "anchors": {"type": "array", "items": _TEXT},
        "reason": _TEXT,
    },
    "required": list(Settlement.model_fields),
}


class SettleArguments(Arguments):
    # Each is validated in its turn, so that a bad one does not block the rest.
    items: list[Annotated[dict[str, Any], WithJsonSchema(_ITEM_SCHEMA)]] = Field(max_length=MAX_SETTLED)


class Outcome(BaseModel):
    slug: str
    status: Literal["confirmed", "revised", "archived", "refused"]
    version: int | None = Field(None, exclude_if=lambda version: version is None)
    detail: str | None = Field(
        None, description="Why it was refused, or what is left to do.", exclude_if=lambda text: text is None
    )


class Settled(BaseModel):
    outcomes: list[Outcome] = Field(description="One for each item, in their order.")
