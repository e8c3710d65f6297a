"""The sync state of one checkout, and the parts of the server's replies that a sync works with."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NotRequired, Required, TypedDict

from stoat_client.anchors import cache
from stoat_client.errors import StoatError
from stoat_client.git import Checkout
from stoat_client.locks import LockError, file_lock
from stoat_client.logins import Login
from stoat_common import __version__
from stoat_common.anchors.conditions import path_of
from stoat_common.anchors.states import State


class OutOfTime(StoatError):
    state: "SyncState | None" = None  # as the sync left it, if it had the lock

    def __init__(self) -> None:
        super().__init__("There was no time to judge every anchor. Run `stoat sync`.")


class AnchorRecord(TypedDict):
    """One anchor of one baseline, as the server sends it."""

    slug: str
    baseline: int
    position: int
    target: str
    fingerprints: dict[str, object] | None  # for `Baseline.from_json`
    committed: bool
    outdated: bool
    commit: str
    branch: str
    checkout: str
    taken_at: str
    provisional: NotRequired[bool]  # from a commit, and unconfirmed: there may be thousands, so spare effort
    completed: NotRequired[bool]  # the baseline or the blob ids that it lacked have been sent
    tried_at: NotRequired[str]  # the checkout's commit when this client last tried that


class Evidence(TypedDict, total=False):
    """What bears on whether a changed anchor's memory is still true. See `doubt.weigh`."""

    version: Required[int]  # of the memory
    value_changed: bool
    nearly_holds: bool
    left: list[str]
    entered: list[str]


class Finding(TypedDict, total=False):
    """An anchor's state, as it is reported to the server."""

    state: Required[State]
    reason: str
    unreached: str
    moved_to: str
    changed_uses: list[str]
    evidence: Evidence


class CachedFinding(TypedDict):
    finding: Finding
    stamps: dict[str, str]  # `Tree.stamp` of each file that the finding depends on
    witness: list[str] | None  # the commit and branch at which the anchor was last intact
    adrift: bool  # the code may yet turn up in an unrelated file
    origins: NotRequired[list[str]]  # the commits in which the code was found as it was anchored
    due: NotRequired[bool]  # it must be checked again


class TreeFindings(TypedDict, total=False):
    """The findings for one tree, and where that tree stood when they were made."""

    entries: Required[dict[str, CachedFinding]]  # by anchor id
    commit: str
    branch: str
    uncommitted: dict[str, str]  # `Tree.uncommitted`
    may_write: bool  # whether the token could, at the last sync
    weighed: list[str]  # the team view's commit and this clone's, when a dispute was last considered
    settled: list[str]  # the view's branch and this clone's tip of it, if the last sync left nothing to do


class TeamView(TypedDict):
    """The default branch as the server has it."""

    branch: str
    commit: str
    dropped_commit: str
    disputed_by: str
    age_seconds: float
    movable: bool
    unreported: list[str]
    awaited: NotRequired[list[str]]  # by plans
    landed: NotRequired[bool]  # added by the client: its report made pending changes final
    unmoved: NotRequired[str]  # added by the client: why it could not update the view
    is_late: NotRequired[bool]  # added by the client: that was for want of time


@dataclass
class SyncState:
    """One checkout's anchors, their findings, and which of those the server has received."""

    anchors: dict[str, AnchorRecord] = field(default_factory=dict)
    files: dict[str, list[str]] = field(default_factory=dict)  # see `WorkingTree`
    here: TreeFindings = field(default_factory=lambda: TreeFindings(entries={}))  # working tree
    team: TreeFindings = field(default_factory=lambda: TreeFindings(entries={}))  # default branch
    state: str = ""  # a digest of the findings that the server has accepted
    unsent: list[str] = field(default_factory=list)  # anchor ids
    judged: int = 0  # how many checks have run

    def change_marker(self) -> object:
        """Differs whenever there is more to save than `files`, and is much cheaper than serializing."""
        position = [self.here.get(key) for key in ("commit", "branch", "uncommitted")]
        counts = self.judged, len(self.anchors)
        return (
            self.state,
            counts,
            position,
            self.team.get("weighed"),
            self.team.get("settled"),
            self.team.get("may_write"),
        )

    def forget(self, anchor_ids: list[str]) -> None:
        for table in (self.anchors, self.here["entries"], self.team["entries"]):
            for anchor_id in anchor_ids:
                table.pop(anchor_id, None)

    def markers_of(self, checkout: str) -> list[str]:
        """The ids of the markers of the pending changes that were made in that checkout."""
        return [
            anchor_id
            for anchor_id, record in self.anchors.items()
            if record["checkout"] == checkout and "marker" in (record["fingerprints"] or {})
        ]

    def slugs_on(self, is_concerned: Callable[[str], bool]) -> list[str]:
        """The memories with a finding that depends on such a path."""
        entries = self.here["entries"]
        slugs = set()
        for key, record in self.anchors.items():
            paths = entries[key]["stamps"] if key in entries else [path_of(record["target"])]
            if any(map(is_concerned, paths)):
                slugs.add(record["slug"])
        return sorted(slugs)

    def findings(self) -> list[Finding]:
        return [entry["finding"] for entry in self.here["entries"].values()]


def load_sync_state(login: Login, checkout: Checkout) -> SyncState:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return SyncState(**cache.load(cache.state_file(login, checkout))[__version__])
    return SyncState()


@contextmanager
def open_sync_state(login: Login, checkout: Checkout, lock_seconds: float) -> Iterator[SyncState]:
    """Locks and loads the state. It is saved even after an error, so that a timed-out sync can resume."""
    path = cache.state_file(login, checkout)
    with ExitStack() as stack:
        try:
            stack.enter_context(file_lock(path.with_suffix(".lock"), lock_seconds))
        except LockError:
            raise OutOfTime from None
        except OSError:  # with no writable home, going ahead repeats work but gives no wrong verdict
            pass
        state = load_sync_state(login, checkout)
        before, files_before = state.change_marker(), dict(state.files)
        try:
            yield state
        except OutOfTime as error:
            error.state, files_before = state, state.files  # a few stamps are not worth a hurried save
            raise
        finally:
            has_changed = state.change_marker() != before or state.files != files_before
            paths_are_lost = state.state and cache.anchored_paths(login, checkout) is None
            targets_are_lost = state.state and not path.with_suffix(".targets").exists()
            if paths_are_lost or targets_are_lost or has_changed:
                save_sync_state(state, path)


def save_sync_state(state: SyncState, path: Path) -> None:
    entries = state.here["entries"]
    unjudged = {path_of(record["target"]) for key, record in state.anchors.items() if key not in entries}
    anchored = sorted(unjudged.union(*(entry["stamps"] for entry in entries.values())))
    files = {name: state.files[name] for name in anchored if name in state.files}
    cache.save(path, {__version__: vars(state) | {"files": files}})
    cache.save(path.with_suffix(".paths"), anchored)
    targets = {anchor["target"] for anchor in state.anchors.values()}
    cache.save(path.with_suffix(".targets"), sorted(targets))
