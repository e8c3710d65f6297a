"""From a checkout's commits to drafts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from tqdm import tqdm

from stoat_client.anchors.history import History
from stoat_client.anchors.staleness import FETCH_HISTORY, REMEDIES
from stoat_client.anchors.trees import CommitTree
from stoat_client.fingerprints import Baseline
from stoat_client.git import Checkout
from stoat_client.transfer.commits import messages
from stoat_client.transfer.commits.changes import NOT_FETCHED, Changes, LeftOut
from stoat_client.transfer.commits.log import Commit, default_branch_tip, read_log, reverted
from stoat_client.transfer.drafts import Draft, Item, Skipped, import_key, title_and_body
from stoat_common.commits import COMMIT_TAG
from stoat_common.remotes import without_host
from stoat_common.secrets import find_secrets
from stoat_common.text import one_line, shortened

_MAX_NAME_LENGTH = 200


@dataclass
class Survey:
    """What became of the commits that were read."""

    commits: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    notices: list[str] = field(default_factory=list)


def explaining(history: History, commits: list[Commit], left_out: Counter[str]) -> list[Commit]:
    """Those that their messages do not rule out. The others are counted in `left_out`."""
    undone, kept = set(reverted(commits)), []
    for commit in commits:
        if commit.id in undone and len(commit.parents) > 1:  # so is all that it merged
            undone.update(history.lines("rev-list", commit.id, f"^{commit.parents[0]}", "--"))
        reason = "reverted" if commit.id in undone else messages.why_left_out(commit)
        if reason or not commit.parents:
            left_out[reason or "with no parent here"] += 1
        else:
            kept.append(commit)
    return kept


def read_commits(
    checkout: Checkout, repository: str, since: datetime | None, survey: Survey
) -> Iterator[Item]:
    with History(checkout.root, checkout.remote) as history:
        tip = default_branch_tip(history)
        commits = read_log(history, tip, *([f"--max-age={max(int(since.timestamp()), 0)}"] if since else []))
        survey.commits = len(commits)
        for commit in commits:
            if not commit.parents and history.parents(commit.id):
                lacks = f"This clone is shallow, and lacks the changes up to {commit.date:%Y-%m-%d}."
                survey.notices.append(f"{lacks} {FETCH_HISTORY}")
                break
        changes = Changes(CommitTree(history, tip))
        for commit in tqdm(
            explaining(history, commits, survey.left_out), "Commits", disable=None, leave=False
        ):
            try:
                yield _item(commit, changes.baselines(commit), repository)
            except LeftOut as reason:
                survey.left_out[str(reason)] += 1
        if survey.left_out[NOT_FETCHED]:
            survey.notices.append(REMEDIES["not_fetched"])


def _item(commit: Commit, baselines: list[Baseline], repository: str) -> Item:
    label = f"commit {commit.id[:10]}"
    explanation = messages.explanation(commit)
    if any(find_secrets(f"{commit.subject}\n{explanation}")):
        return Skipped(label, "its message holds a secret.")
    author = shortened(one_line(commit.author), _MAX_NAME_LENGTH)
    origin = f"From commit {commit.id[:12]}, {commit.date:%Y-%m-%d}."
    anchors = [
        {"target": str(baseline.target), "fingerprints": baseline.to_json(), "committed": True}
        for baseline in baselines
    ]
    arguments = {
        **title_and_body(commit.subject, f"{explanation}\n\n{origin}"),
        "kind": "decision",
        "tags": [COMMIT_TAG],
        "repository": repository,
        "anchors": [anchor["target"] for anchor in anchors],
        "baselines": [{"repository": repository, "commit": commit.id, "anchors": anchors}],
    }
    # Not the commit's id, which a cherry-pick or a rewritten history changes.
    key = import_key("commit", without_host(repository), commit.date.timestamp(), commit.subject)
    step = {"key": key, "at": commit.date.isoformat(), "author": {"person": author or None}}
    return Draft(label, {**step, "document": True, "arguments": arguments})
