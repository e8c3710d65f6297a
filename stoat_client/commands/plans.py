"""`plan`, `gate` and `journal`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from stoat_client.commands import Run
from stoat_client.connection import Json, Server
from stoat_client.decoding import decode_text
from stoat_client.errors import Refused, StoatError
from stoat_client.git import find_checkout
from stoat_client.output import add_json_option, say, show
from stoat_client.plans import drawing
from stoat_client.plans.gates import run_gate
from stoat_common.gate_commands import command_for
from stoat_common.limits import MAX_REQUEST_BYTES


def plan(parser: ArgumentParser) -> Run:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    summary = "Create a plan from a YAML file, or update it."
    push = actions.add_parser("push", help=summary, description=summary)
    push.add_argument("file", metavar="FILE", help="or - to read standard input")
    push.add_argument("--expected-version", type=int, metavar="N", help="refuse if the plan is at another")
    push.add_argument("--discard-progress", action="store_true", help="save even if nodes lose progress")
    add_json_option(push)
    push.set_defaults(action=_push)

    summary = "Draw a plan, show one node with its history, or list the plans."
    draw = actions.add_parser("show", help=summary, description=summary)
    draw.add_argument("target", metavar="PLAN[/NODE]", nargs="?")
    form = draw.add_mutually_exclusive_group()
    form.add_argument("--mermaid", action="store_true", help="print a Mermaid flowchart")
    form.add_argument("--yaml", action="store_true", help="print the plan as it was saved")
    add_json_option(draw)
    draw.set_defaults(action=_show)

    return lambda options: options.action(options)


def _push(options: Namespace) -> None:
    with sys.stdin.buffer if options.file == "-" else Path(options.file).open("rb") as file:
        content = file.read(MAX_REQUEST_BYTES + 1)
    if len(content) > MAX_REQUEST_BYTES:
        raise StoatError(f"{options.file} is over 1 MB, which is the most that a plan may be.")
    arguments = {"yaml": decode_text(content, options.file), "expected_version": options.expected_version}
    try:
        saved = _save(Server.current(), arguments, discard_progress=options.discard_progress)
    except Refused as refused:
        raise Refused({**refused.problem(), "detail": _explain(refused, options.file)}) from None
    show(options, saved, drawing.saved)


def _save(server: Server, arguments: Json, *, discard_progress: bool) -> Json:
    try:
        return server.call("save_plan", arguments)
    except Refused as refused:
        code = refused.problem().get("discard")
        if not (code and discard_progress):
            raise
        return server.call("save_plan", {**arguments, "discard": code})


def _explain(refused: Refused, file: str) -> str:
    """The refusal in the command's terms, not the tool's."""
    problem = refused.problem()
    if "would_lose" in problem:
        losses = [f"  {loss}" for loss in problem["would_lose"]]
        head = "Nothing was saved, because this edit would lose progress:"
        return "\n".join([head, *losses, "If that is meant, push again with --discard-progress."])
    detail = str(refused).replace("yaml:", f"{file}:", 1)
    detail = detail.replace("expected_version:", "--expected-version:", 1)
    return detail.replace("with include_yaml", "with `stoat plan show PLAN --yaml`")


def _all_plans(server: Server) -> Json:
    page = server.call("list_plans")
    plans = page["plans"]
    while "next_offset" in page:
        page = server.call("list_plans", {"offset": page["next_offset"]})
        plans += page["plans"]
    return {"plans": plans}


def _show(options: Namespace) -> None:
    server = Server.current()
    if options.target is None:
        if options.mermaid or options.yaml:
            raise StoatError("Name the plan to print. `stoat plan show` lists them.")
        show(options, _all_plans(server), drawing.plans)
        return
    slug, _, node = options.target.partition("/")
    result = server.call("get_plan", {"plan": slug, "node": node or None, "include_yaml": options.yaml})
    if options.yaml and not options.json:
        say(result["yaml"].removesuffix("\n"))
    else:
        show(options, result, drawing.mermaid if options.mermaid else drawing.graph)


def gate(parser: ArgumentParser) -> Run:
    parser.usage = "stoat gate [-h] [--report FILE] [--without NODE] [--json] PLAN/NODE -- COMMAND ..."
    parser.add_argument("target", metavar="PLAN/NODE")
    parser.epilog = "COMMAND runs at the root of this checkout. Exits 0 if the gate passes."
    parser.set_defaults(command=[])
    parser.add_argument(
        "--report",
        "--junit",
        "--trx",
        action="append",
        default=[],
        metavar="FILE",
        help="a JUnit or TRX file that the command writes, or a quoted pattern; may be repeated",
    )
    parser.add_argument(
        "--without",
        action="append",
        default=[],
        metavar="NODE",
        help="run although HEAD lacks this earlier node's commits; the evidence says so",
    )
    add_json_option(parser)

    def run(options: Namespace) -> int:
        slug, _, key = options.target.partition("/")
        if not (slug and key):
            raise StoatError("Name the gate as PLAN/NODE, such as core-7/tests.")
        if not (checkout := find_checkout(Path.cwd())):
            raise StoatError("A gate runs in a git checkout, and this folder is in none.")
        command = _words(options.command)
        result = run_gate(
            Server.current(),
            checkout,
            {"plan": slug, "node": key},
            command,
            options.report,
            without=options.without,
            quiet=options.json,
        )
        origin = "reported by this client" if result["origin"] == "observed" else result["origin"]
        show(options, result, lambda _: [f"{options.target}: {result['reason']} ({origin})"])
        return int(result["status"] != "done")

    return run


def _words(command: list[str]) -> list[str]:
    """A command given as one quoted string, such as 'make lint && make test', is read as a `run` is."""
    try:
        words = command_for(command[0]) if len(command) == 1 and not Path(command[0]).is_file() else command
    except ValueError as error:
        raise StoatError(f"The command {error}") from None
    if not words:
        raise StoatError("Give the command to run after `--`.")
    return words


def journal(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "session", metavar="SESSION", nargs="?", help="default: this session, or a list of the latest"
    )
    parser.add_argument("--agent", metavar="NAME", help="the token that used this session id, if several did")
    parser.add_argument("--list", action="store_true", help="list the latest sessions")
    parser.add_argument("--plan", help="list the sessions that worked on this plan")
    parser.add_argument("--person", metavar="EMAIL", help="list this person's sessions")
    parser.add_argument("--repository", help="list the sessions that worked in this repository")
    parser.add_argument("--day", metavar="YYYY-MM-DD", help="list the sessions of this day, in UTC")
    parser.add_argument(
        "--before", metavar="TIME", help="list the sessions that were last active before this"
    )
    add_json_option(parser)

    def run(options: Namespace) -> None:
        server = Server.current()
        session = options.session or server.session
        filters = {name: vars(options)[name] for name in ("plan", "person", "repository", "day", "before")}
        if options.list or any(filters.values()) or not session:
            show(options, server.call("list_sessions", filters), drawing.sessions)
        else:
            show(
                options,
                server.call("get_journal", {"session": session, "agent": options.agent}),
                drawing.journal,
            )

    return run
