"""The stored form of a baseline. It holds paths, names and hashes, but no file content."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from stoat_common.anchors.targets import Target

# How long a commit that an author named may take to reach a client, before Review lists its memory.
COMMIT_WAIT_SECONDS = 3 * 24 * 3600
_PLACE_LISTS = ("twins", "namesakes")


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

    @property
    def target(self) -> Target:
        return Target(self.path, self.selector)

    def to_json(self) -> dict[str, Any]:
        places = {name: [list(place) for place in getattr(self, name)] for name in _PLACE_LISTS}
        unknown = [] if self.blobs else ["blobs", "earlier_blobs"]
        unknown += [] if self.former_path else ["former_path"]
        return {name: value for name, value in asdict(self).items() if name not in unknown} | places

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Fields that a newer client added are left out."""
        values = {known.name: stored[known.name] for known in fields(cls) if known.name in stored}
        places = {name: [Target(*place) for place in stored.get(name, [])] for name in _PLACE_LISTS}
        values.update(places)
        return cls(**values)
