"""What callers with no client send, and what clients send on their behalf."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, Field

from memories.anchors.schemas import CheckoutName
from memories.baselines import MAX_ANCHORS, Baseline, Name
from streams.operations.arguments import Arguments

MAX_LISTED_FILES = 250_000

ObjectId = Annotated[str, Field(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})$")]
_ShortId = Annotated[str, Field(pattern=r"^[0-9a-f]{8,64}$")]
_Repository = Annotated[str, Field(max_length=1000)]


class FileHashes(Arguments):
    repository: _Repository
    commit: ObjectId
    files: dict[str, ObjectId] = Field(description="Path to git blob id. Batches for one commit add up.")
    total: Annotated[int, Field(ge=0, le=MAX_LISTED_FILES)] | None = Field(
        None, description="How many files the commit has. Until that many are here, none counts as missing."
    )
    ancestors: Annotated[list[ObjectId], Field(max_length=5000)] = Field(
        [],
        description="From `git rev-list`. They tell code that was changed from code that has yet to arrive.",
    )


class FileHashesStored(BaseModel):
    checkout: CheckoutName = Field(description="For recall and get_memory, with this token, from now on.")
    files: int = Field(description="How many are here so far.")
    complete: bool
    expires_at: datetime


class BaselineAtCommit(Arguments):
    """Either the baseline, or why there can be none."""

    repository: _Repository
    slug: Annotated[str, Field(max_length=200)]
    anchor: UUID = Field(description="One of the anchors that wait for it.")
    commit: ObjectId
    baseline: Baseline | None = None
    problems: Annotated[dict[int, Annotated[Name, Field(min_length=1)]], Field(max_length=MAX_ANCHORS)] = (
        Field({}, description="By the anchor's position.")
    )


class FileBlobs(BaseModel):
    """As in a baseline's fingerprints."""

    blobs: Annotated[list[ObjectId], Field(min_length=1, max_length=10)]
    earlier_blobs: Annotated[list[_ShortId], Field(max_length=100)] | None = None


class BlobsReport(Arguments):
    repository: _Repository
    anchors: Annotated[dict[UUID, FileBlobs], Field(max_length=500)] = {}


class Accepted(BaseModel):
    accepted: bool = Field(description="False if it is no longer needed.")
