"""Times each hook against a bare Python, and counts what the failure hook finds. Exits 1 past a target."""

import json
import socket
import statistics
import subprocess
import sys
import time
import uuid
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import yaml

from benchmarks.hooks.workplace import REPOSITORY, Workplace, workplace
from stoat_client.anchors.baselines import hash_anchors
from stoat_client.errors import Refused
from stoat_client.git import find_checkout

FILES, ANCHORED, RUNS = 1000, 200, 30
MAX_RATIO, MAX_SECONDS = 20, 2
FAILURES = yaml.safe_load(Path(__file__).with_name("failures.yaml").read_bytes())


def hook(place: Workplace, name: str, variables: dict[str, str] | None = None, **fields: object) -> str:
    """In a session of its own, so that nothing counts as offered."""
    payload = json.dumps({"session_id": uuid.uuid4().hex, "cwd": str(place.folder), **fields})
    return place.run("stoat", "hook", name, stdin=payload, **(variables or {}))


def fill(place: Workplace) -> list[str]:
    """Returns the slugs of the memories about known failures."""
    for number in range(FILES):
        (place.folder / f"part{number}.py").write_text(f"def step{number}():\n    return {number}\n")
    place.commit()
    checkout = find_checkout(place.folder)
    assert checkout
    shared = {"kind": "gotcha", "repository": REPOSITORY}
    for number in range(ANCHORED):
        wording = dict.fromkeys(("title", "body"), f"Step {number} is final")
        place.server.call(
            "record_memory", wording | shared | hash_anchors(checkout, [f"part{number}.py#step{number}"])
        )
    place.run("stoat", "sync")
    return [
        place.server.call("record_memory", {"title": known["title"], "body": known["body"], **shared})["slug"]
        for known in FAILURES["known"]
    ]


def add_notes(place: Workplace, notes: Path) -> None:
    for note in map(json.loads, notes.read_bytes().splitlines()):
        with suppress(Refused):  # for what looks like a secret
            place.server.call(
                "record_memory",
                {"title": note["title"], "body": note["body"], "kind": "how-to", "scope": "global"},
            )


def wait_for_vectors(place: Workplace) -> None:
    while (status := place.server.call("status"))["pending_embeddings"] or not status["semantic"]:
        time.sleep(0.5)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def speed(place: Workplace) -> bool:
    log = "  Restored a project.\n" * 200 + FAILURES["known"][0]["output"]
    (place.folder / "part1.py").write_text("def step1():\n    return 0\n")
    run = partial(hook, place)
    speaking = {
        "session-start": partial(run, "session-start"),
        "prompt": partial(run, "prompt", prompt="Why does restore fail just after publishing Core?"),
        "failure": partial(run, "failure", error=log),
        "file, anchored": partial(run, "file", tool_input={"file_path": "part0.py"}),
        "stop, one stale": partial(run, "stop"),
    }
    silent = {
        "python -c pass": partial(place.run, sys.executable, "-c", "pass"),
        "file, no anchors": partial(run, "file", tool_input={"file_path": f"part{FILES - 1}.py"}),
    }
    assert all(action() for action in speaking.values())
    actions = silent | speaking
    # Interleaved, so that the machine's load weighs on all alike.
    rounds = [{name: seconds(action) for name, action in actions.items()} for _ in range(RUNS)]
    medians = {name: statistics.median(taken[name] for taken in rounds) for name in actions}
    for name, median in medians.items():
        print(f"{name:<20}{median * 1000:6.0f} ms {median / medians['python -c pass']:5.1f}x")
    return max(medians.values()) <= MAX_RATIO * medians["python -c pass"]


def faults(place: Workplace) -> bool:
    def never_closing() -> None:
        with subprocess.Popen(
            ["stoat", "hook", "file"], stdin=subprocess.PIPE, env=place.environment
        ) as process:
            process.wait()

    with socket.create_server(("127.0.0.1", 0)) as mute:
        login = {
            "STOAT_URL": f"http://127.0.0.1:{mute.getsockname()[1]}",
            "STOAT_TOKEN": place.server.login.token,
        }
        actions = {
            "server hangs": partial(hook, place, "session-start", login),
            "stdin stays open": never_closing,
        }
        slowest = {name: max(seconds(action) for _ in range(3)) for name, action in actions.items()}
    for name, taken in slowest.items():
        print(f"{name:<20}{taken * 1000:6.0f} ms at most")
    return max(slowest.values()) < MAX_SECONDS


def findings(place: Workplace, slugs: list[str]) -> None:
    known, unrelated = FAILURES["known"], FAILURES["unrelated"]
    answers = [hook(place, "failure", error=failure["output"]) for failure in known]
    found = sum(f"- {slug}:" in answer for slug, answer in zip(slugs, answers, strict=True))
    print(f"known failures that brought their memory: {found} of {len(known)}")
    noisy = sum(bool(hook(place, "failure", error=output)) for output in unrelated)
    print(f"unrelated failures that brought anything: {noisy} of {len(unrelated)}")


parser = ArgumentParser(prog="python -m benchmarks.hooks", description=__doc__)
parser.add_argument("--among", type=Path, help="more memories, as JSON Lines with a title and a body each")
among = parser.parse_args().among
with workplace("claude") as wired:
    known_slugs = fill(wired)
    if among:
        add_notes(wired, among)
    wait_for_vectors(wired)
    findings(wired, known_slugs)
    sys.exit(not all([speed(wired), faults(wired)]))
