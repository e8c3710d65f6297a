"""Times recall and recording over HTTP, beside mem0 in the same run. Exits 1 past a target."""

import argparse
import json
import os
import random
import socket
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import psutil
from dotenv import dotenv_values

from benchmarks.recall.corpus import made_memories
from benchmarks.recall.plot import draw
from benchmarks.recall.prepared import LARGE, MEDIUM, ONE_PERCENT, SMALL, Caller, Work
from benchmarks.recall.servers import inside, running, token_file
from benchmarks.recall.suites import read_suites
from stoat_server.hosting.up.scratch import ScratchServer

ROUNDS, QUERIES, RECORDS = 6, 50, 100
SIZES = (SMALL, MEDIUM, LARGE)

Timer = Callable[[Sequence[str]], list[float]]
Times = dict[str, tuple[float, float]]  # the median and the 95th percentile, in milliseconds
Target = tuple[str, float, float]  # what, the figure, its bound; a negative bound is a lower one


def timer(call: Callable[[str], object]) -> Timer:
    def once(text: str) -> float:
        started = time.perf_counter()
        call(text)
        return time.perf_counter() - started

    return lambda texts: [once(text) for text in texts]


def spread(seconds: list[float]) -> tuple[float, float]:
    return 1000 * median(seconds), 1000 * quantiles(seconds, n=20)[-1]


@contextmanager
def peer_timers(python: str | None, work: Work, server: ScratchServer) -> Iterator[dict[str, Timer]]:
    if not python:
        yield {}
        return
    environment = {
        **os.environ,
        "PEER_DATABASE_URL": dotenv_values(server.data / "server.env")["STOAT_DATABASE_URL"] or "",
        "FASTEMBED_CACHE_PATH": str(work.folder / "peer-model"),
    }
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        language_model = f"http://127.0.0.1:{unused.getsockname()[1]}"
        command = [python, "-m", "benchmarks.recall.peer", str(work.embedded_notes), language_model]
        with subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as peer:

            def ask(size: int, queries: Sequence[str]) -> list[float]:
                assert peer.stdout
                print(json.dumps([size, queries]), file=peer.stdin, flush=True)
                return list(json.loads(peer.stdout.readline()))

            yield {f"mem0 {scope.size:,}": partial(ask, scope.size) for scope in SIZES}


def race(timers: dict[str, Timer], work: Work, warm_up: int) -> Times:
    """In turns, so that all meet the same noise. No query is asked twice."""
    queries = sorted({query["text"] for suite in read_suites(work.suites) for query in suite.queries})
    random.Random(0).shuffle(queries)
    seconds: dict[str, list[float]] = defaultdict(list)
    for time_each in timers.values():
        time_each(queries[ROUNDS * QUERIES :][:warm_up])
    for number in range(ROUNDS):
        for name, time_each in timers.items():
            seconds[name] += time_each(queries[number * QUERIES : (number + 1) * QUERIES])
    return {name: spread(taken) for name, taken in seconds.items()}


def recording(caller: Caller, work: Work) -> tuple[float, float]:
    """An agent's pace: the worker has finished with one memory before the next comes."""
    seconds = []
    for made in made_memories(work.embedded_notes, RECORDS, seed=time.time_ns()):
        seconds += timer(partial(caller.record, made.title))([made.body])
        time.sleep(0.15)
    return spread(seconds)


def web_megabytes(server: ScratchServer) -> float:
    listening = (each for each in psutil.net_connections() if each.status == psutil.CONN_LISTEN)
    listener = next(each.pid for each in listening if each.laddr and each.laddr.port == server.port)
    return float(psutil.Process(listener).memory_info().rss / 1e6)


def measure(work: Work, peer_python: str | None, times: Times) -> Iterator[Target]:
    """Fills `times`, and yields each target as soon as it is known."""
    folders = work.prepare("shared", [SMALL, MEDIUM, LARGE, ONE_PERCENT]), work.prepare("alone", [SMALL])
    with running(folders[0]) as shared, running(folders[1]) as alone:
        callers = {f"Stoat {scope.size:,}": Caller(shared, scope) for scope in SIZES}
        callers["Stoat, 1% repository"] = Caller(shared, ONE_PERCENT)
        callers["Stoat, small team alone"] = Caller(alone, SMALL)
        for caller in callers.values():
            caller.agent.wait_for_worker()
        timers = {name: timer(caller.recall) for name, caller in callers.items()}
        timers["Stoat 100,000, one kind"] = timer(partial(callers["Stoat 100,000"].recall, kinds=["gotcha"]))
        times |= race(timers, work, warm_up=300)
        for scope in SIZES[1:]:
            times[f"Recording {scope.size:,}"] = recording(callers[f"Stoat {scope.size:,}"], work)
        # Apart, since they share a Postgres and each would push the other's pages out of its cache.
        with peer_timers(peer_python, work, shared) as peers:
            times |= race(peers, work, warm_up=50)
        for name, (middle, tail) in times.items():
            print(f"{name:<46}{middle:8.2f} ms, p95 {tail:.1f}")
        for scope in SIZES[1:]:
            stages = inside(shared, "stages", work.suites, scope.repository, token_file(shared, scope.team))
            print(f"Stages at {scope.size:,}: {stages}")
        yield from ratios(times)
        yield "Web process, MB, 1,000 memories", web_megabytes(alone), 400
        yield "Web process, MB, 112,000 memories", web_megabytes(shared), 400
        for name, scope in {"100,000": LARGE, "1% repository": ONE_PERCENT, "small team": SMALL}.items():
            share = inside(shared, "exactness", work.suites, scope.team, scope.repository)
            yield f"Share of the exact top 5, {name}", share, -0.98


def ratios(times: Times) -> Iterator[Target]:
    def ratio(name: str, other: str, bound: float) -> Target:
        return f"{name} / {other}", times[name][0] / times[other][0], bound

    for size, lead in (("10,000", 3.5), ("100,000", 13)):
        yield f"Stoat {size}, p95 / median", times[f"Stoat {size}"][1] / times[f"Stoat {size}"][0], 2.5
        if f"mem0 {size}" in times:
            yield ratio(f"mem0 {size}", f"Stoat {size}", -lead)
    yield ratio("Stoat 1,000", "Stoat, small team alone", 1.5)


def main() -> bool:
    parser = argparse.ArgumentParser("python -m benchmarks.recall.speed", description=__doc__)
    parser.add_argument("suites", type=Path)
    parser.add_argument("folder", type=Path, help="where the data is prepared and kept, about 3 GB")
    parser.add_argument("--mem0", metavar="PYTHON", help="a Python with benchmarks/recall/requirements.txt")
    parser.add_argument("--plot", type=Path, metavar="PNG")
    options = parser.parse_args()
    work = Work(options.suites.absolute(), options.folder.absolute())
    times: Times = {}
    met = []
    for name, figure, bound in measure(work, options.mem0, times):
        met.append(figure <= bound if bound > 0 else figure >= -bound)
        verdict = f"at {'most' if bound > 0 else 'least'} {abs(bound)}{'' if met[-1] else ' MISSED'}"
        print(f"{name:<46}{figure:8.3f} {verdict}", flush=True)
    if options.plot:
        systems = ["Stoat", "mem0"] if options.mem0 else ["Stoat"]
        lines = {name: {scope.size: times[f"{name} {scope.size:,}"] for scope in SIZES} for name in systems}
        draw(options.plot, lines)
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
