"""Times a recall through `stoat mcp` in a small repository, beside another installed version of Stoat.

Each version runs its own server and client. Exits 1 if this one takes over MAX_RATIO of the other's time.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.hooks.workplace import BIN, REPOSITORY, Workplace
from benchmarks.recall.suites import read_suites
from stoat_client.connection import Server
from stoat_client.logins import Login

MAX_RATIO = 0.8
MEMORIES, ANCHORED_ONE_IN = 120, 3
WARM_UP, QUERIES = 30, 300


class McpClient:
    """The least that an agent does, so that Stoat is what is timed."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process, self._ids = process, itertools.count()
        client = {"name": "benchmark", "version": "1"}
        self._request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send({"method": "notifications/initialized"})

    def call(self, tool: str, **arguments: Any) -> None:
        result = self._request("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            raise RuntimeError(result["content"])

    def _send(self, message: dict[str, Any]) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)

    def _request(self, method: str, **params: Any) -> Any:
        assert self._process.stdout
        self._send({"id": next(self._ids), "method": method, "params": params})
        return json.loads(self._process.stdout.readline())["result"]


@contextmanager
def installation(programs: Path, notes: list[dict[str, Any]]) -> Iterator[McpClient]:
    from stoat_server.hosting.up.scratch import ScratchServer

    with ExitStack() as stack:
        top = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        server = ScratchServer(top, STOAT_RATE_LIMIT="0")
        server.process.command = [programs / "stoat-server", "up", f"--port={server.port}"]
        server.process.folder = top
        stack.callback(server.process.stop)
        server.process.start()
        create = [programs / "stoat-server", "createtoken", "starter", "benchmark"]
        token = subprocess.check_output(create, env=server.environment, text=True).strip()
        environment = {"HOME": str(top / "home"), "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        place = Workplace(Server(Login(server.url, token)), top / "api", top / "home", environment)
        make_repository(place)
        relay = subprocess.Popen(
            ["stoat", "mcp"],
            cwd=place.folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        agent = McpClient(stack.enter_context(relay))
        for number, note in enumerate(notes):
            anchors = [] if number % ANCHORED_ONE_IN else [f"module{number}.py#step{number}"]
            agent.call(
                "record_memory", title=note["title"], body=note["body"], kind="gotcha", anchors=anchors
            )
        while not (status := place.server.call("status"))["semantic"] or status["pending_embeddings"]:
            time.sleep(0.5)
        yield agent


def make_repository(place: Workplace) -> None:
    place.folder.mkdir()
    for number in range(MEMORIES):
        (place.folder / f"module{number}.py").write_text(f"def step{number}():\n    return {number}\n")
    place.run("git", "init", "--initial-branch", "main")
    place.run("git", "remote", "add", "origin", f"https://{REPOSITORY}")
    place.run("stoat", "login", place.server.login.url, stdin=place.server.login.token)
    place.commit()


def main() -> int:
    parser = ArgumentParser("python -m benchmarks.mcp_recall", description=__doc__)
    parser.add_argument("suites", type=Path)
    parser.add_argument("other", type=Path, help="the folder that holds the other `stoat` and `stoat-server`")
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "stoat_server.settings")
    notes = next(iter(read_suites(options.suites))).notes[:MEMORIES]
    queries = itertools.islice(itertools.cycle(note["title"] for note in notes), WARM_UP + QUERIES)
    times: dict[str, list[float]] = {"This version": [], "The other": []}
    with installation(BIN, notes) as ours, installation(options.other.absolute(), notes) as theirs:
        for number, query in enumerate(queries):
            for agent, taken in zip((ours, theirs), times.values(), strict=True):
                started = time.perf_counter()
                agent.call("recall", query=f"{query} {number}")
                taken.append(1000 * (time.perf_counter() - started))
    medians = []
    for name, taken in times.items():
        medians.append(median(taken[WARM_UP:]))
        print(f"{name}: {medians[-1]:.1f} ms, p95 {quantiles(taken[WARM_UP:], n=20)[-1]:.1f}")
    print(f"Ratio: {medians[0] / medians[1]:.2f}, at most {MAX_RATIO}")
    return int(medians[0] / medians[1] > MAX_RATIO)


if __name__ == "__main__":
    sys.exit(main())
