"""Anchors and baselines, as clients send them and as events hold them."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError, model_validator

from stoat_common.anchors import records
from stoat_common.anchors.conditions import parse_anchor, split_condition
from stoat_common.anchors.spellings import respelt
from stoat_common.anchors.targets import parse_target
from stoat_common.secrets import scrubbed
from stoat_common.text import shortened, visible
from streams.operations.arguments import without_secrets
from streams.tenancy.viewer import Viewer

MAX_ANCHORS = 50
MAX_BASELINES = 20

_FINGERPRINTS = TypeAdapter(records.Baseline)


@lru_cache(maxsize=4 * MAX_ANCHORS)  # each of a request's baselines repeats the same targets
def _target(text: str) -> str:
    target = str(parse_anchor(text))
    if visible(target) != target:
        raise ValueError("holds an invisible character.")
    return without_secrets(target)


def respelt_target(text: str) -> str:
    """For an anchor that no client has looked up, such as `a.py:3-9`. Raises ValueError."""
    place, _ = split_condition(text)
    return _target(respelt(place) + text.strip().removeprefix(place))


def _file_or_folder(text: str) -> str:
    path = text.strip().rstrip("/\\")
    return "." if path in ("", ".") else parse_target(path).path


def _named_commit(text: str) -> str:
    commit = text.strip().lower()
    if not re.fullmatch(r"([0-9a-f]{7,64})?", commit):
        raise ValueError("must be a commit's id, or at least 7 digits of it, as from `git rev-parse HEAD`.")
    return commit


def clean_name(text: str) -> str:
    """A name that a client found. It is made safe and never refused, or one odd name would block a report."""
    return scrubbed(visible(shortened(text, 1000)).replace("\n", " "))


Target = Annotated[str, AfterValidator(_target)]
Targets = Annotated[
    list[Target],
    Field(max_length=MAX_ANCHORS),
    AfterValidator(lambda targets: list(dict.fromkeys(targets))),
]
FileOrFolder = Annotated[str, AfterValidator(_file_or_folder)]
Name = Annotated[str, AfterValidator(clean_name)]
Commit = Annotated[str, Field(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})?$")]  # empty before the first commit
NamedCommit = Annotated[str, AfterValidator(_named_commit)]
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{0,64}$")]


class StoredAnchor(BaseModel, frozen=True):
    target: str
    fingerprints: dict[str, Any]
    committed: bool = Field(False, description="The baseline's commit holds this code.")
    outdated: bool = Field(False, description="Imported, and known to have changed before that.")


class StoredBaseline(BaseModel, frozen=True):
    """The fingerprints of all of a memory's anchors, taken in one checkout for one wording.

    It is checked only on the way in: an event must replay after a rule has changed or a secret was cut out.
    """

    repository: str
    commit: str
    branch: str
    checkout: str
    anchors: Sequence[StoredAnchor]

    @property
    def targets(self) -> list[str]:
        return [anchor.target for anchor in self.anchors]


class TakenAnchor(StoredAnchor, frozen=True):
    target: Target

    @model_validator(mode="after")
    def _check_fingerprints(self) -> Self:
        """Other clients will act on these, so they are checked here and kept as they came."""
        try:
            taken = _FINGERPRINTS.validate_json(
                json.dumps(records.with_file(self.fingerprints)), strict=True, extra="ignore"
            )
        except ValidationError:
            raise ValueError("fingerprints must be as the `stoat` client takes them.") from None
        if str(taken.claim) != self.target:
            raise ValueError("fingerprints are of another target.")
        return self


class Baseline(StoredBaseline, frozen=True):
    repository: Annotated[str, Field(max_length=1000)]
    commit: Commit = ""
    branch: Name = ""
    checkout: Digest = ""
    anchors: Annotated[list[TakenAnchor], Field(min_length=1, max_length=MAX_ANCHORS)]


Baselines = Annotated[list[Baseline], Field(max_length=MAX_BASELINES)]


class Marker(StoredAnchor, frozen=True):
    """A part of the code as a branch left it, by which a client tells whether a tree has that work."""

    absent: bool = Field(False, description="The branch deleted the part. The fingerprints are from before.")
    base: str = Field(description="The commit at which the branch left the default one.")
    on_default_branch: bool = False


class StoredCode(BaseModel, frozen=True):
    """What a checkout has done to a memory's code that the default branch lacks."""

    repository: str
    commit: str
    branch: str
    checkout: str
    markers: Sequence[Marker]

    def as_baseline(self) -> StoredBaseline:
        """With the fingerprints wrapped, so that nothing that reads ordinary ones can misjudge a marker."""
        anchors = [
            StoredAnchor(target=marker.target, fingerprints={"marker": marker.model_dump(mode="json")})
            for marker in self.markers
        ]
        return StoredBaseline(**self.model_dump(exclude={"markers"}), anchors=anchors)


class TakenMarker(Marker, TakenAnchor, frozen=True):
    target: Target
    base: Commit


class UnmergedCode(StoredCode, frozen=True):
    repository: Annotated[str, Field(max_length=1000)]
    commit: Commit = ""
    branch: Name = ""
    checkout: Digest = ""
    markers: Annotated[list[TakenMarker], Field(max_length=3 * MAX_ANCHORS)]


class Anchoring(BaseModel, frozen=True):
    """What an event says of a memory's anchors. With no baseline they are unverified until confirmed."""

    repository: str
    targets: list[str]
    baselines: Sequence[StoredBaseline]
    wording: int  # the version at which the memory got the words that these support
    previous_wording: int | None = None  # the words to show as well, where this code has not arrived
    # With no baseline: where a client is to take one. It may be abbreviated.
    commit: str = Field("", exclude_if=lambda commit: not commit)

    def shown(self, viewer: Viewer) -> dict[str, Any]:
        if not viewer.sees(self.repository):
            return {}
        taken = self.baselines[-1].model_dump(include={"commit", "branch"}) if self.baselines else {}
        return {"anchors": self.targets, **taken}
