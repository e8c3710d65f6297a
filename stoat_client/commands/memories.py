"""The memory tools, for people. Each option's destination is the name of the tool's argument."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path

from stoat_client import rendering
from stoat_client.commands import Run
from stoat_client.connection import Json
from stoat_client.decoding import decode_text
from stoat_client.output import add_json_option, show
from stoat_client.tools import call_from

_KINDS = "decision, gotcha, convention, how-to, reference or todo"
_SCOPES = "global, repository, plan, session or personal"


def tool_command(
    parser: ArgumentParser,
    tool: str,
    lines: Callable[[Json], Iterable[str]] = rendering.written,
    complete: Callable[[Json], Json] = lambda arguments: {},
) -> Run:
    """Runs `tool` with the parsed options as its arguments, and what `complete` adds to them."""
    add_json_option(parser)

    def run(options: Namespace) -> None:
        arguments = {name: value for name, value in vars(options).items() if name not in ("run", "json")}
        arguments |= complete(arguments)
        show(options, call_from(Path.cwd(), tool, arguments), lines)

    return run


def _add_content_options(parser: ArgumentParser) -> None:
    parser.add_argument("--body", "-b", help="Markdown, or - to read it from standard input")
    parser.add_argument("--tag", "-t", action="append", dest="tags", metavar="TAG", help="may be repeated")
    parser.add_argument(
        "--applies-to",
        action="extend",
        type=lambda pattern: [pattern] if pattern else [],
        metavar="PATTERN",
        help="a folder or a gitignore-style pattern where it matters; may be repeated; '' for everywhere",
    )
    anchors = parser.add_mutually_exclusive_group()
    anchors.add_argument(
        "--anchor",
        "-a",
        action="append",
        dest="anchors",
        metavar="TARGET",
        help="code that it depends on, such as src/app.py#Flask.run; may be repeated",
    )
    anchors.add_argument(
        "--no-anchors",
        action="store_const",
        const=[],
        dest="anchors",
        help="anchor it to nothing, not even to what its text names",
    )


def _add_scope_options(parser: ArgumentParser) -> None:
    parser.add_argument("--repository", metavar="R", help="default: this checkout's")
    parser.add_argument("--plan")


def _body(text: str | None) -> str | None:
    return decode_text(sys.stdin.buffer.read(), "Standard input") if text == "-" else text


def record(parser: ArgumentParser) -> Run:
    parser.add_argument("title", metavar="TITLE", help="the fact in one line")
    parser.add_argument("--kind", "-k", default="reference", help=f"{_KINDS} (default: reference)")
    _add_content_options(parser)
    parser.add_argument("--scope", help=f"{_SCOPES} (default: this repository; required outside one)")
    _add_scope_options(parser)
    parser.add_argument("--slug", help="default: made from the title")
    parser.add_argument("--immutable", action="store_true", help="refuse every revision")
    return tool_command(
        parser,
        "record_memory",
        rendering.recorded,
        lambda given: {"body": _body(given["body"]) or given["title"]},
    )


def recall(parser: ArgumentParser) -> Run:
    parser.add_argument("query", metavar="QUERY", nargs="*", help="words, an identifier or an error message")
    parser.add_argument("--kind", "-k", action="append", dest="kinds", metavar="KIND", help=_KINDS)
    parser.add_argument("--tag", "-t", action="append", dest="tags", metavar="TAG")
    parser.add_argument("--path", help="only memories that are anchored or apply to this file or folder")
    _add_scope_options(parser)
    parser.add_argument("--everywhere", action="store_true", help="search the team's other repositories too")
    parser.add_argument("--limit", "-n", type=int, help="default: 5")
    parser.add_argument("--min-relevance", type=float, metavar="R", help="0 to 1; 0 turns the filter off")
    return tool_command(
        parser, "recall", rendering.recalled, lambda given: {"query": " ".join(given["query"]) or None}
    )


def get(parser: ArgumentParser) -> Run:
    parser.add_argument("slug", metavar="SLUG")
    parser.add_argument(
        "--history", action="store_true", dest="include_history", help="who changed what, and when"
    )
    parser.add_argument("--history-after", type=int, metavar="N", help="the history after this version")
    parser.add_argument("--links-after", type=int, metavar="N", help="the links after the first N")
    return tool_command(parser, "get_memory", rendering.detail)


def revise(parser: ArgumentParser) -> Run:
    parser.add_argument("slug", metavar="SLUG")
    parser.add_argument("--title")
    parser.add_argument("--kind", "-k", help=_KINDS)
    _add_content_options(parser)
    parser.add_argument(
        "--expected-version",
        type=int,
        metavar="N",
        help="refuse if it has changed since (default: the current one)",
    )

    def complete(given: Json) -> Json:
        memory = call_from(Path.cwd(), "get_memory", {"slug": given["slug"], "counted": False})  # as here
        body, version = _body(given["body"]), given["expected_version"]
        if body is None and memory["body"] == memory["title"]:
            body = given["title"]  # `record` copied the title there, and the old one would contradict the new
        return {"body": body, "expected_version": memory["version"] if version is None else version}

    return tool_command(parser, "revise_memory", complete=complete)


def rate(parser: ArgumentParser) -> Run:
    parser.add_argument("slug", metavar="SLUG")
    parser.add_argument("verdict", metavar="VERDICT", help="helped, irrelevant or wrong")
    parser.add_argument("--note", help="what is wrong; shown with the memory until it is settled")
    return tool_command(parser, "rate_memory", lambda result: [f"Rated {result['slug']}."])


def refile(parser: ArgumentParser) -> Run:
    parser.add_argument("slug", metavar="SLUG")
    parser.add_argument("scope", metavar="SCOPE", help=_SCOPES)
    _add_scope_options(parser)
    return tool_command(parser, "refile_memory")


def _link_command(parser: ArgumentParser, tool: str) -> Run:
    parser.add_argument("slug", metavar="SLUG")
    parser.add_argument(
        "relation", metavar="RELATION", help="example-of, supersedes, explains or contradicts"
    )
    parser.add_argument("target", metavar="TARGET", help="the other memory's slug")
    return tool_command(parser, tool)


def link(parser: ArgumentParser) -> Run:
    return _link_command(parser, "link_memories")


def unlink(parser: ArgumentParser) -> Run:
    return _link_command(parser, "unlink_memories")


def add_slug_and_reason(parser: ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG")
    parser.add_argument("--reason", help="kept in the memory's history")


def archive(parser: ArgumentParser) -> Run:
    add_slug_and_reason(parser)
    parser.add_argument("--everywhere", action="store_true", help="do not wait for this branch's merge")
    return tool_command(parser, "archive_memory")


def restore(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "--version",
        type=int,
        metavar="N",
        help="bring back this version's text and anchors; see `stoat show --history`",
    )
    parser.add_argument("--expected-version", type=int, metavar="N", help="refuse if it has changed since")
    add_slug_and_reason(parser)
    return tool_command(parser, "restore_memory")
