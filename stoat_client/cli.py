"""The `stoat` command. Only the command that was asked for is imported, because hooks run all day."""

import io
import os
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from importlib import import_module

from stoat_client.errors import StoatError
from stoat_client.git import clear_hook_environment
from stoat_client.output import say_json, warn
from stoat_common import __version__

# name: (module in `commands`, function, summary). The function adds the command's arguments to a parser
# and returns what to run with them, which may return an exit status.
COMMANDS = {
    "login": ("login", "login", "Connect this machine to a team's server."),
    "logout": ("login", "logout", "Forget a team's stored token."),
    "status": ("login", "status", "Show the server, the team and who you are there."),
    "setup": ("setup", "setup", "Register this repository, and wire its agents to Stoat."),
    "alias": ("alias", "alias", "Join this renamed repository to the name that the team knows."),
    "doctor": ("doctor", "doctor", "Check the login, the server and the wiring, and say how to fix them."),
    "record": ("memories", "record", "Save a memory."),
    "recall": ("memories", "recall", "Search memories, and check them against this checkout."),
    "show": ("memories", "get", "Show one memory in full."),
    "rate": ("memories", "rate", "Say that a memory helped, was irrelevant or is wrong."),
    "revise": ("memories", "revise", "Correct a memory."),
    "refile": ("memories", "refile", "Move a memory to another scope."),
    "link": ("memories", "link", "Say how one memory relates to another."),
    "unlink": ("memories", "unlink", "Remove a link."),
    "archive": ("memories", "archive", "Take a memory out of recall."),
    "restore": ("memories", "restore", "Bring back an archived memory, or an earlier version of one."),
    "confirm": ("anchors", "confirm", "Say that a memory still holds for the code as it is here."),
    "review": (
        "review",
        "review",
        "Go through stale and wrong memories, and confirm, revise or archive each.",
    ),
    "diff": ("anchors", "diff", "Show what changed in a memory's anchored code."),
    "check": ("anchors", "check", "List the memories that are stale here. Exit 1 if any is, 2 if unsure."),
    "sync": ("anchors", "sync", "Report what became of anchored code, here and on the default branch."),
    "import": ("transfer", "import_", "Bring in memories from files or from commits."),
    "export": ("transfer", "export", "Write memories out, as Markdown or as JSON Lines with their history."),
    "watch": ("watch", "watch", "Follow the team's events."),
    "queue": ("queue", "queue", "Show the memories that wait for the server, or that it refused."),
    "plan": ("plans", "plan", "Push a plan, or show one."),
    "gate": ("plans", "gate", "Run a gate's command, and record what happened."),
    "run-plan": ("run_plan", "run_plan", "Start a worker for each node of a plan as it becomes ready."),
    "journal": ("plans", "journal", "Show what a session claimed, reported and recorded."),
    "call": ("tools", "call", "Call any tool exactly as `stoat mcp` would."),
    "hook": ("hook", "hook", "Answer an agent's hook. Always exits 0, within 2 seconds (4 with a briefing)."),
    "mcp": ("tools", "mcp", "Serve the tools to an agent over stdio."),
}
_INTERRUPTED = 130
_AFTER_DASHES = {
    "query": ". To search for that, give the options, then --, then all the words",
    "command": ". Put -- before the command to run",
}


def command_parser(name: str) -> ArgumentParser:
    module, function, summary = COMMANDS[name]
    parser = ArgumentParser(prog=f"stoat {name}", description=summary)
    parser.set_defaults(run=getattr(import_module(f"stoat_client.commands.{module}"), function)(parser))
    return parser


def _top_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="stoat",
        usage="stoat [-h] [--version] COMMAND ...",
        description="A shared memory that coding agents can trust.",
        epilog="commands:\n"
        + "\n".join(f"  {name:<10}{summary}" for name, (_, _, summary) in COMMANDS.items()),
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"stoat {__version__}")
    parser.add_argument(
        "command", metavar="COMMAND", nargs="?", choices=COMMANDS, help="see `stoat COMMAND --help`"
    )
    return parser


def _parse(parser: ArgumentParser, arguments: list[str]) -> Namespace:
    """A parser with a default for `command` gets there what follows `--`, which argparse would mangle."""
    if parser.get_default("command") is not None and "--" in arguments:
        end = arguments.index("--")
        return parser.parse_args(arguments[:end], Namespace(command=arguments[end + 1 :]))
    options, unknown = parser.parse_known_args(arguments)
    if unknown:
        advice = "".join(text for name, text in _AFTER_DASHES.items() if name in options)
        parser.error(f"unrecognized arguments: {' '.join(unknown)}{advice}")
    return options


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a narrow console encoding must not lose a result
    clear_hook_environment()
    name, *arguments = sys.argv[1:] or ["--help"]
    if name not in COMMANDS:
        return int(bool(_top_parser().parse_args([name])))  # exits, with help or an error
    options = _parse(command_parser(name), arguments)
    try:
        return options.run(options) or 0
    except StoatError as error:
        if getattr(options, "json", False):
            say_json(error.problem())
        warn(f"stoat: {error}")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
    except OSError as error:
        warn(f"stoat: {error}")
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 1
