"""Whether recorded memories still come first once this project's own docs are imported beside them.

python -m benchmarks.recall.imports
"""

import os
import subprocess
import sys
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

from benchmarks.recall.servers import Agent, running, token_file
from stoat_server.hosting.services.process import LOOPBACK

DOCS = Path(__file__).parents[2] / "docs"
# A question, and the memory that answers it. The docs have pages on each of these subjects.
RECORDED = [
    (
        "why is every anchor unverified in CI?",
        "CI needs a full clone",
        "With fetch-depth 1, anchors are unverified. Set fetch-depth: 0.",
    ),
    (
        "how do I restore a backup?",
        "Stop the worker before restoring",
        "Restoring a backup while the worker runs deadlocks on our staging box.",
    ),
    (
        "the hooks do not run in Codex",
        "Approve Codex hooks after each setup",
        "Codex silently skips hooks until you approve them again.",
    ),
    (
        "running behind PgBouncer",
        "Our PgBouncer listens on 6433",
        "It is in transaction mode. Migrations must go to Postgres directly.",
    ),
    (
        "how are tokens rotated?",
        "Rotate the CI token each quarter",
        "Make the new token first, update the vault, then revoke the old one.",
    ),
    (
        "a plan's node is stuck claimed",
        "Release a dead worker's claim",
        "A crashed worker keeps its node until the lease expires. Release it by hand.",
    ),
    (
        "recall is slow",
        "The first recall after a deploy takes seconds",
        "The embedding model loads lazily, so warm it up with one query.",
    ),
    (
        "set up single sign-on",
        "Single sign-on needs the groups claim",
        "Our identity provider omits email unless the groups scope is asked for.",
    ),
    (
        "a memory was refused as a secret",
        "Example AWS keys are refused",
        "The secret scanner rejects even sample keys. Write AKIA... instead.",
    ),
    (
        "the repository was renamed",
        "api was called backend",
        "After the rename we added an alias, so old clones still find their memories.",
    ),
    (
        "export memories to Markdown",
        "The weekly export goes to the wiki",
        "A cron job exports memories as Markdown each Monday. Do not edit those files.",
    ),
    (
        "what happens when Redis is down?",
        "Redis restarts nightly",
        "Live updates in the dashboard pause for a few seconds. No data is lost.",
    ),
]
# Questions that only the docs answer.
DOCUMENTED = [
    "how do I anchor to a dependency's pin in Cargo.toml?",
    "which front matter keys does an import read?",
    "how does row-level security keep teams apart?",
    "how does a caller with no client push file hashes?",
    "how do I subscribe to events over a websocket?",
    "what does a decision node in a plan do?",
    "which edits to Python code are ignored?",
    "how do I redact text from a memory?",
]


def first_result(agent: Agent, question: str) -> str | None:
    results = agent.post("call/recall", query=question)["results"]
    return results[0]["title"] if results else None


def recorded_first(agent: Agent) -> int:
    agent.wait_for_worker()
    return sum(first_result(agent, question) == title for question, title, _ in RECORDED)


def main(folder: Path) -> None:
    with running(folder / "server") as server:
        agent = Agent(server, "starter")
        for _, title, body in RECORDED:
            agent.post("call/record_memory", title=title, body=body, kind="gotcha", scope="global")
        before = recorded_first(agent)
        login = {
            "STOAT_URL": f"http://{LOOPBACK}:{server.port}",
            "STOAT_TOKEN": token_file(server, "starter").read_text(),
            "STOAT_HOME": str(folder / "home"),
        }
        command = [
            sys.executable,
            "-m",
            "stoat_client",
            "import",
            copytree(DOCS, folder / "docs"),
            "--global",
        ]
        subprocess.run(command, cwd=folder, env=os.environ | login, check=True)
        after = recorded_first(agent)
        others = {None, *(title for _, title, _ in RECORDED)}
        documented = sum(first_result(agent, question) not in others for question in DOCUMENTED)
    print(
        f"The recorded memory is first for {before} of {len(RECORDED)} before the import, and {after} after."
    )
    print(f"A page is first for {documented} of {len(DOCUMENTED)} that only the docs answer.")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
