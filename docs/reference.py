"""Writes the files that are made from the code: `make reference`. A test fails while one is stale."""

import json
import os
from argparse import SUPPRESS, Action, ArgumentParser, _SubParsersAction
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import django

ROOT = Path(__file__).parents[1]
_NOTICE = "Made from the code by `make reference`."


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _option(action: Action) -> str:
    choices = "|".join(map(str, action.choices or ()))
    value = "" if action.nargs == 0 else str(action.metavar or choices or action.dest.upper())
    return " ".join(filter(None, (", ".join(action.option_strings), value)))


def _command(name: str, parser: ArgumentParser, hidden: set[str]) -> Iterator[str]:
    actions = [
        action
        for action in parser._actions
        if action.help != SUPPRESS and not hidden & set(action.option_strings)
    ]
    if group := next((action for action in actions if isinstance(action, _SubParsersAction)), None):
        for summary in group._choices_actions:
            child = group.choices[summary.dest]
            child.description = child.description or summary.help
            yield from _command(f"{name} {summary.dest}", child, hidden)
        return
    positional = "".join(f" {_option(action)}" for action in actions if not action.option_strings)
    yield from ("", f"### `{name}{positional}`", "", " ".join((parser.description or "").split()))
    if described := [action for action in actions if action.help or action.option_strings]:
        yield from ("", "| Argument | Meaning |", "|---|---|")
        for action in described:
            yield f"| `{_cell(_option(action))}` | {_cell((action.help or '') % vars(action))} |"


def commands() -> Iterator[str]:
    from django.core.management import load_command_class

    from stoat_client.cli import COMMANDS, command_parser
    from stoat_server.cli import own_commands

    yield from ("# Commands", "", _NOTICE, "", "## The client")
    for name in COMMANDS:
        yield from _command(f"stoat {name}", command_parser(name), {"--help"})
    yield from ("", "## The server", "", "`manage.py` takes the same commands.")
    for name, app in own_commands():
        command = load_command_class(app, name)
        hidden = {"--help", "--skip-checks", *command.suppressed_base_arguments}
        yield from _command(f"stoat-server {name}", command.create_parser("stoat-server", name), hidden)


def _argument(schema: dict[str, Any]) -> tuple[str, str]:
    """Its type, and what else there is to say."""
    listed = schema.get("items", schema)
    kind = ", ".join(f"`{choice}`" for choice in listed.get("enum", ())) or listed.get("type", "any")
    notes = [schema.get("description", "")]
    if "maxLength" in schema or "maxItems" in schema:
        notes.append(f"At most {schema.get('maxItems') or format(schema['maxLength'], ',') + ' characters'}.")
    if "minimum" in schema and schema.get("maximum", 2**53) < 2**53:
        notes.append(f"From {schema['minimum']} to {schema['maximum']}.")
    if schema.get("default"):
        notes.append(f"Default: {schema['default']}.")
    return f"list of {kind}" if "items" in schema else kind, _cell(" ".join(notes))


def tools() -> Iterator[str]:
    from stoat_server.api.schemas import arguments_schema
    from streams.operations.registry import OPERATIONS

    yield from ("# Tools", "", f"{_NOTICE} [The API](api.md) says how to call them.")
    for _, operation in sorted(OPERATIONS.items()):
        if not operation.tool:
            continue
        schema = arguments_schema(operation.arguments)
        route = f"`{operation.method} /api/v1{operation.path}`, with {operation.access.name.lower()} access."
        yield from ("", f"## `{operation.name}`", "", operation.description, "", route)
        if offered := operation.arguments.offered_fields():
            yield from ("", "| Argument | Type | Notes |", "|---|---|---|")
        for name in offered:
            optional = "" if name in schema.get("required", ()) else "?"
            yield "| `{}` | {} | {} |".format(name + optional, *_argument(schema["properties"][name]))
        fields = ", ".join(f"`{name}`" for name in operation.result.model_fields)
        yield from ("", f"The result holds {fields}.")


def offline_tools() -> Iterator[str]:
    """What `stoat mcp` lists until a server answers, a tool a line."""
    from stoat_server.api.catalog import tool_list

    listed = [{key: value for key, value in tool.items() if key != "outputSchema"} for tool in tool_list()]
    yield from ("[", ",\n".join(map(json.dumps, listed)), "]")


def generated() -> dict[Path, str]:
    makers = {"docs/commands.md": commands, "docs/tools.md": tools, "stoat_client/tools.json": offline_tools}
    return {ROOT / name: "\n".join(make()) + "\n" for name, make in makers.items()}


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "stoat_server.settings"
    django.setup()
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
