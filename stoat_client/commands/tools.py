import gc
import json
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from stoat_client.commands import Run
from stoat_client.errors import StoatError
from stoat_client.git import GitError, find_checkout
from stoat_client.output import say_json
from stoat_client.tools import call_from


def call(parser: ArgumentParser) -> Run:
    parser.add_argument("tool", metavar="TOOL")
    parser.add_argument(
        "arguments",
        metavar="JSON",
        nargs="?",
        default="{}",
        help="an object, or - to read it from standard input",
    )
    parser.add_argument("--json", action="store_true", default=True, help="the result is always JSON")

    def run(options: Namespace) -> None:
        try:
            arguments = json.loads(sys.stdin.buffer.read() if options.arguments == "-" else options.arguments)
        except (ValueError, RecursionError) as error:
            raise StoatError(f"The arguments are not JSON: {error}.") from None
        if not isinstance(arguments, dict):
            raise StoatError('The arguments must be a JSON object, such as {"query": "restore fails"}.')
        say_json(call_from(Path.cwd(), options.tool, arguments))

    return run


def mcp(parser: ArgumentParser) -> Run:
    parser.add_argument("--workdir", type=Path, help="the folder to work in (default: the agent's project)")
    parser.add_argument(
        "--registered-only",
        action="store_true",
        help="offer no tools outside the repositories that the team has registered",
    )

    def run(options: Namespace) -> None:
        import anyio

        from stoat_client.mcp_server import serve

        gc.freeze()  # so that collections skip the loaded libraries
        gc.set_threshold(20_000)  # above what one call allocates, nearly all of which it frees
        anyio.run(serve, options.workdir or _project_folder(), options.registered_only)

    return run


def _project_folder() -> Path:
    """Claude Code names its project but promises no working directory; other agents start us in theirs."""
    project = os.environ.get("CLAUDE_PROJECT_DIR")
    with suppress(GitError):  # each call reports it, whereas an agent does not restart a server that failed
        if project and find_checkout(Path.cwd()) is None:
            return Path(project)
    return Path.cwd()
