import os
import shlex
import shutil
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

from stoat_client.commands import Run
from stoat_client.connection import Json
from stoat_client.errors import StoatError
from stoat_client.git import Checkout
from stoat_client.output import add_json_option, show
from stoat_client.plans.worktrees import Worktree, delete_old_ignored_files
from stoat_client.runner.display import Display
from stoat_client.runner.jobs import WorkerOptions
from stoat_client.runner.presets import PRESETS, worker_command
from stoat_client.runner.scheduler import Scheduler
from stoat_client.runner.selection import RunScope, distinct, find_clones, server_for, why_no_clone
from stoat_client.runner.summary import summarize, summary_lines


def _between(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) <= most:
            raise ArgumentTypeError(f"must be from {least} to {most}")
        return kind(text)

    return number


def run_plan(parser: ArgumentParser) -> Run:
    parser.usage = "stoat run-plan [OPTIONS] PLAN [-- COMMAND ...]"
    parser.epilog = (
        "COMMAND is the worker or, with --agent, more options for that agent. A worker gets its prompt on "
        "standard input, and STOAT_TEAM, STOAT_PLAN, STOAT_NODE, STOAT_CLAIM, STOAT_SESSION and "
        "STOAT_PROMPT_FILE in its environment. "
        "Exits 0 when the plan is done, and 1 when it can go no further or a push has failed."
    )
    add = parser.add_argument
    add("plan", metavar="PLAN", type=str.lower)
    add("--agent", choices=PRESETS, help="the coding agent to start, with its permission checks on")
    add(
        "--parallel", type=_between(int, 1, 64), default=1, metavar="N", help="workers at a time (default: 1)"
    )
    add(
        "--checkout",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="a clone of another of the plan's repositories; may be repeated",
    )
    add("--kind", action="append", help="work only on nodes of this kind; may be repeated")
    add("--base", metavar="REF", help="where worktrees start (default: the remote's default branch, fetched)")
    add("--attempts", type=_between(int, 1, 100), default=3, metavar="N", help="for each node (default: 3)")
    add(
        "--timeout",
        type=_between(float, 0.01, 10_000),
        default=120,
        metavar="MINUTES",
        help="for each attempt (default: 120)",
    )
    add(
        "--lease",
        type=_between(float, 0.01, 1440),
        default=10,
        metavar="MINUTES",
        help="how long claims outlast a run that was killed (default: 10)",
    )
    add(
        "--push", action="store_true", help="push the nodes' own branches; never the default one, or by force"
    )
    add("--dry-run", action="store_true", help="show what would start now, and change nothing")
    add_json_option(parser)
    parser.set_defaults(command=[])
    return _run


def _run(options: Namespace) -> int:
    if os.name == "nt":
        raise StoatError("run-plan needs Linux, macOS or WSL.")
    clones = find_clones(Path.cwd(), options.checkout)
    display = Display(options.plan, as_json=options.json)
    scheduler = None
    try:
        if scheduler := _prepare(options, clones, display):
            with display.showing_workers(scheduler.jobs):
                return scheduler.run(options.parallel, options.attempts)
        return 0
    finally:
        if not options.dry_run:  # it needs no server
            _show_summary(display, options.plan, clones, scheduler.nodes if scheduler else {})


def _prepare(options: Namespace, clones: list[Checkout], display: Display) -> Scheduler | None:
    """None after a dry run."""
    server = server_for(clones)
    plan = server.call("get_plan", {"plan": options.plan})
    kinds = options.kind or plan["claimable_kinds"]
    if not set(kinds) <= set(plan["claimable_kinds"]):
        raise StoatError(f"--kind must be one of: {', '.join(plan['claimable_kinds'])}.")
    scope = RunScope.of(server, clones, Path.cwd(), kinds)
    workers = WorkerOptions(options.agent, _command(options), options.base, options.lease, options.timeout)
    command = worker_command(workers.agent, workers.command, "SESSION")
    if options.dry_run:
        show(options, _preview(plan, scope, command), _preview_lines)
        return None
    if not command:
        raise StoatError(f"Name a worker: --agent {'|'.join(PRESETS)}, or a command after `--`.")
    if not shutil.which(command[0]):
        raise StoatError(f"The worker `{command[0]}` is not on PATH, or is not a program.")

    delete_old_ignored_files()
    return Scheduler(server, options.plan, scope, workers, display.show, push=options.push)


def _show_summary(display: Display, plan: str, clones: list[Checkout], nodes: dict[str, Json]) -> None:
    summaries = [summarize(clone, plan, nodes) for clone in distinct(clones)]
    lines = [line for summary in summaries for line in summary_lines(summary)]
    if lines or nodes:
        text = "\n".join(lines) or f"No branch or unsaved work of {plan} is left here."
        display.write(text, summary=summaries)


def _command(options: Namespace) -> list[str]:
    """A program such as ./worker.sh is the one here, not one that a worktree may hold."""
    command = list(options.command)
    if command and not options.agent and os.sep in command[0]:
        command[0] = str(Path(command[0]).absolute())
    return command


def _preview(plan: Json, scope: RunScope, command: list[str]) -> Json:
    nodes, by_id = [], {node["id"]: node for node in plan["nodes"]}
    for node in filter(scope.wants, plan["nodes"]):
        clone = scope.clone_for(by_id, node)
        worktree = clone and str(Worktree.of(clone, plan["plan"], node["id"]).path)
        nodes.append({"id": node["id"], "repository": node.get("repository"), "worktree": worktree})
    return {"plan": plan["plan"], "command": command, "nodes": nodes}


def _preview_lines(preview: Json) -> Iterator[str]:
    yield f"Worker: {shlex.join(preview['command']) or 'none given'}"
    for node in preview["nodes"]:
        where = node["worktree"]
        yield f"{node['id']}: " + (f"would start in {where}" if where else why_no_clone(node))
    if not preview["nodes"]:
        yield "Nothing is ready."
