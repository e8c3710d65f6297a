"""Writes the files that are made from the code: `make reference`. A test fails while one is stale."""

import json
import os
from argparse import SUPPRESS, Action, ArgumentParser, _SubParsersAction
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import django

ROOT = Path(__file__).parents[1]
_NOTICE = "Made from the code by `make reference`."
_LARGEST_SAFE_INTEGER = 2**53


class Command(NamedTuple):
    usage: str
    description: str
    # Each argument's name, and its help.
    arguments: list[tuple[str, str]]


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _argument_name(action: Action) -> str:
    choices = "|".join(map(str, action.choices or ()))
    value = "" if action.nargs == 0 else str(action.metavar or choices or action.dest.upper())
    return f"{'/'.join(action.option_strings)} {value}".strip()


def _read_commands(name: str, parser: ArgumentParser, hidden: set[str]) -> Iterator[Command]:
    """The parser's command, or each of its subcommands."""
    usage, arguments = name, []
    for action in parser._actions:
        if isinstance(action, _SubParsersAction):
            for summary in action._choices_actions:
                child = action.choices[summary.dest]
                child.description = child.description or summary.help
                yield from _read_commands(f"{name} {summary.dest}", child, hidden)
            return
        if action.help == SUPPRESS or hidden & {action.dest, *action.option_strings}:
            continue
        argument = _argument_name(action)
        if not action.option_strings:
            usage += f" [{argument}]" if action.nargs in ("?", "*") else f" {argument}"
        if action.help or action.option_strings:
            arguments.append((argument, (action.help or "") % vars(action)))
    yield Command(usage, " ".join((parser.description or "").split()), arguments)


def _argument_line(name: str, help_text: str) -> str:
    return f"- `{name}`: {help_text}" if help_text else f"- `{name}`"


def _command_list(commands: list[Command]) -> Iterator[str]:
    """Describes the commands. An argument that several of them share is described once, at the top."""
    uses = Counter(argument for command in commands for argument in command.arguments)
    shared = [argument for argument, count in uses.items() if count > 1]
    yield from ("", "Shared arguments:", "", *(_argument_line(*argument) for argument in shared))
    for command in commands:
        yield from ("", f"### `{command.usage}`", "", command.description)
        options = [argument[0] for argument in command.arguments if argument in shared]
        flags = [option.split()[0] for option in options if option.startswith("-")]
        if flags:
            yield f"Takes {_names(flags)}."
        own = [_argument_line(*argument) for argument in command.arguments if argument not in shared]
        if own:
            yield from ("", *own)


def _client_commands() -> Iterator[str]:
    from stoat_client.cli import COMMANDS, command_parser

    parsers = {name: command_parser(name) for name in COMMANDS}
    found = [
        command
        for name, parser in parsers.items()
        for command in _read_commands(f"stoat {name}", parser, {"--help", "--json"})
    ]
    without_json = [
        name
        for name, parser in parsers.items()
        if not parser._subparsers and "--json" not in parser._option_string_actions
    ]
    yield f"All but {_names(without_json)} take `--json`, to print JSON."
    yield from _command_list(found)


def _server_commands() -> Iterator[str]:
    from django.core.management import load_command_class

    from stoat_server.cli import own_commands

    found: list[Command] = []
    for name, app in own_commands():
        command = load_command_class(app, name)
        hidden = {"--help", "--skip-checks", *command.suppressed_base_arguments}
        parser = command.create_parser("stoat-server", name)
        if name == "migrate":
            hidden = {action.dest for action in parser._actions}
        found += _read_commands(f"stoat-server {name}", parser, hidden)
    yield "`manage.py` takes the same commands. `migrate` takes Django's arguments."
    yield from _command_list(found)


def commands() -> Iterator[str]:
    yield from ("# Commands", "", _NOTICE)
    yield from ("", "## The client", "", *_client_commands())
    yield from ("", "## The server", "", *_server_commands())


def _describe(schema: dict[str, Any]) -> str:
    """An argument's type, limits and meaning."""
    item = schema.get("items", schema)
    kind = _names(item.get("enum", ())) or item.get("type", "any")
    if "items" in schema:
        kind = f"list of {kind}"
    limit = schema.get("maxItems") or schema.get("maxLength")
    if limit:
        kind += f" ({limit:,})"
    if "minimum" in schema and schema.get("maximum", _LARGEST_SAFE_INTEGER) < _LARGEST_SAFE_INTEGER:
        kind += f", {schema['minimum']} to {schema['maximum']}"
    if schema.get("default"):
        kind += f", default {schema['default']}"
    return " ".join([f"{kind}.", *schema.get("description", "").split()])


def tools() -> Iterator[str]:
    from stoat_server.api.schemas import arguments_schema
    from streams.operations.registry import OPERATIONS

    offered = [operation for _, operation in sorted(OPERATIONS.items()) if operation.tool]
    schemas = {operation.name: arguments_schema(operation.arguments) for operation in offered}
    described = {
        operation.name: [
            (name, _describe(schemas[operation.name]["properties"][name]))
            for name in operation.arguments.offered_fields()
        ]
        for operation in offered
    }
    uses = Counter(argument for arguments in described.values() for argument in arguments)
    shared = sorted(argument for argument, count in uses.items() if count > 1)

    yield from ("# Tools", "", f"{_NOTICE} [The API](api.md) says how to call them.")
    yield "Routes are under `/api/v1`. `?` marks an optional argument, and brackets give the greatest length."
    yield from ("", "Shared arguments:", "", *(_argument_line(*argument) for argument in shared))
    for operation in offered:
        required = schemas[operation.name].get("required", ())
        common, own = [], []
        for name, description in described[operation.name]:
            label = name if name in required else f"{name}?"
            if (name, description) in shared:
                common.append(label)
            else:
                own.append(_argument_line(label, description))
        yield from ("", f"## `{operation.name}`", "", operation.description, "")
        yield f"`{operation.method} {operation.path}` ({operation.access.name.lower()})."
        if common:
            yield f"Takes {_names(common)}."
        yield f"Returns {_names(operation.result.model_fields)}."
        if own:
            yield from ("", *own)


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
