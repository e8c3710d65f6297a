"""What commands print. Text from the server goes through `say`, so it cannot drive the terminal."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from typing import Any

from stoat_common.text import visible


def say(text: str = "") -> None:
    print(visible(text), flush=True)


def warn(text: str) -> None:
    print(visible(text), file=sys.stderr)


def say_json(value: Any, indent: int | None = 2) -> None:
    print(json.dumps(value, indent=indent), flush=True)


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def show(
    options: Namespace, result: dict[str, Any], lines: Callable[[dict[str, Any]], Iterable[str]]
) -> None:
    if options.json:
        say_json(result)
    else:
        say("\n".join(lines(result)))
