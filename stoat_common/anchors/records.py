"""The stored form of a baseline: paths, names and hashes. Its only content is what its author quoted."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from stoat_common.anchors.conditions import Claim, Condition
from stoat_common.anchors.targets import Target

# How long a commit that an author named may take to reach a client, before Review lists its memory.
COMMIT_WAIT_SECONDS = 3 * 24 * 3600
_PLACE_LISTS = ("twins", "namesakes")
# Under this name, a client that knows no conditions misses `file`, and so reports the anchor as unverified.
_CONDITIONAL_FILE = "conditional_file"


def with_file(stored: dict[str, Any]) -> dict[str, Any]:
    """A stored baseline with all its fields under their own names."""
    return stored | {"file": stored[_CONDITIONAL_FILE]} if _CONDITIONAL_FILE in stored else stored


@dataclass(frozen=True)
class Baseline:
    """What one anchor looked like when it was taken."""

    path: str
    selector: str
    name: str
    fingerprint: str
    file: str  # the whole file's fingerprint
    uses: dict[str, str] = field(default_factory=dict)  # same-file constants and functions, by name
    twins: list[Target] = field(default_factory=list)  # places that held the same content
    namesakes: list[Target] = field(default_factory=list)  # places with other content under the same name
    crowded: bool = False  # there were more twins than are listed
    landmarks: dict[str, int] = field(default_factory=dict)  # how to find a line range again
    default_tip: str = ""  # the default branch's latest commit, as the author's clone knew it
    former_path: str = ""  # the file's name at the baseline's commit, if it had been renamed since
    blobs: list[str] = field(default_factory=list)  # git's ids for the file, with either line ending
    earlier_blobs: list[str] | None = None  # for a whole file: all of its versions so far, if they are known
    condition: Condition | None = None
    follows: list["Baseline"] = field(default_factory=list)  # what the part uses and its memory mentions
    mentioned: list[str] = field(default_factory=list)  # of a quoted symbol's names, which a move must keep
    outside: list[str] = field(default_factory=list)  # the settings that its quotation did not rely on
    is_quoted: bool = False  # of a place that is followed: it is judged by the anchor's condition

    @property
    def target(self) -> Target:
        return Target(self.path, self.selector)

    @property
    def claim(self) -> Claim:
        return Claim(self.target, self.condition)

    def keeps_mentioned(self, new_name: str) -> bool:
        return set(self.mentioned) <= set(new_name.split("."))

    def to_json(self) -> dict[str, Any]:
        places = {name: [list(place) for place in getattr(self, name)] for name in _PLACE_LISTS}
        unknown = [] if self.blobs else ["blobs", "earlier_blobs"]
        unknown += [] if self.former_path else ["former_path"]
        unknown += [name for name in ("mentioned", "outside", "is_quoted") if not getattr(self, name)]
        left_out = [*unknown, "condition", "follows"]
        stored = {name: value for name, value in asdict(self).items() if name not in left_out} | places
        if self.condition:
            stored["condition"], stored[_CONDITIONAL_FILE] = list(self.condition), stored.pop("file")
        return stored | {"follows": [used.to_json() for used in self.follows]} if self.follows else stored

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Fields that a newer client added are left out."""
        stored = with_file(stored)
        values = {known.name: stored[known.name] for known in fields(cls) if known.name in stored}
        places = {name: [Target(*place) for place in stored.get(name, [])] for name in _PLACE_LISTS}
        values.update(places)
        values["condition"] = Condition(*stored["condition"]) if stored.get("condition") else None
        values["follows"] = [cls.from_json(used) for used in stored.get("follows", [])]
        return cls(**values)
