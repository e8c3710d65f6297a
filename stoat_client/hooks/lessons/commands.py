"""Tells from a shell command's text what it attempts, so that a later run of it can be recognised."""

import re
from typing import NamedTuple

from stoat_client.hooks import shell
from stoat_client.hooks.offered import file_name

_LONGEST = 20_000  # characters
_HERE_DOCUMENT = re.compile(r"""<<-?[ ]?['"]?(\w+)['"]?([^\n]*).*?(?:^\1$|\Z)""", re.MULTILINE | re.DOTALL)
_PIPELINE = re.compile(r"""(?:"[^"]*"|'[^']*'|>&|\|(?!\|)|[^;&|\n])+""")
_VARIABLE = re.compile(r"""(?<!\S)[A-Z_][A-Z0-9_]*=(?:"[^"]*"|'[^']*'|\S*)""")
_LAUNCHERS = re.compile(
    r"(?:(?:sudo|env|time|timeout \S+|npx|bunx|\S*python[\d.]* -m"
    r"|(?:uv|poetry|pipenv|pdm) run|(?:bundle|pnpm|npm|yarn) exec) )*"
)
_ONLY_LOOKS = re.compile(
    r"(?:cd|ls|cat|head|tail|sed|awk|nl|less|rg|grep|find|jq|diff|wc|tree|stat|file|which|command|type|pwd"
    r"|echo|printf|printenv|sleep|ps|lsof|ss|date|true|test|stoat|gh|Get-\w+|Start-Sleep)(?: |$)"
    r"|(?:\S*python[\d.]*|node|ruby) -[ce]?(?: |$)"
    r"|\S+(?: \S+)? (?:status|log|logs|diff|show|blame|grep|ps|list|ls|get|describe|inspect|--version|--help)"
    r"(?: |$)"
)
_WRITES_A_FILE = re.compile(r"\s*(?:sed -i|(?:cat|echo|printf)\b.*?(?:(?<!2)>(?!&| ?/dev/)|\| ?tee\b))")
_RUNS_A_SCRIPT = re.compile(r"python[\d.]*|node|deno|bun|tsx|ruby|php|sh|bash")
# What follows these only picks the files or tests to check.
_HAS_NO_TASKS = re.compile(r"pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|eslint|tsc|mypy|pyright")
_GROUPS_TASKS = ("run", "compose", "manage.py", "artisan")
_FLAG_OR_REDIRECTION = re.compile(r"-|\d?>|\d$")
_CHANGES_ONLY_THE_OUTPUT = re.compile(r"-[vqxsk]+|--(?:verbose|quiet|silent|debug|tb|no-color|reporter)\b.*")


class Attempt(NamedTuple):
    """Digests, since a command may hold a secret."""

    command: str  # the same for `pytest -x tests/a.py` and `cd api && uv run pytest | tail`
    options: str  # its flags and variables


def attempts(command: str, *, same_arguments: bool = False) -> list[Attempt]:
    """One for each part that does more than look. `same_arguments` tells `pytest a` from `pytest b`."""
    found = []
    for pipeline in _pipelines(command):
        words = " ".join(shell.words(_VARIABLE.sub("", pipeline).partition("|")[0]))
        bare = _LAUNCHERS.sub("", words, count=1)
        if bare.strip() and not _ONLY_LOOKS.match(bare):
            program, *arguments = bare.split()
            flags = [
                one for one in arguments if one[0] == "-" and not _CHANGES_ONLY_THE_OUTPUT.fullmatch(one)
            ]
            options = sorted([*flags, *_VARIABLE.findall(pipeline)])
            operands = [one for one in arguments if same_arguments and not _FLAG_OR_REDIRECTION.match(one)]
            task = " ".join([_task(program, arguments), *operands])
            found.append(Attempt(file_name(task), file_name(" ".join(options))))
    return found


def writes_a_file(command: str) -> bool:
    return any(map(_WRITES_A_FILE.match, _pipelines(command)))


def _pipelines(command: str) -> list[str]:
    return _PIPELINE.findall(_HERE_DOCUMENT.sub(r"\2", command[:_LONGEST]).replace("\\\n", " "))


def _task(program: str, arguments: list[str]) -> str:
    """The program, with its subcommand or script."""
    name = program.rpartition("/")[2]
    words = (word for word in arguments if word[0] != "-" and not word.isdigit())
    task = next((word for word in words if word not in _GROUPS_TASKS), "")
    is_subcommand = re.fullmatch(r"[\w:-]+", task) and not _HAS_NO_TASKS.fullmatch(name)
    return f"{name} {task}" if is_subcommand or _RUNS_A_SCRIPT.fullmatch(name) else name
