"""What a shell command's text tells: which files it shows, and whether its output may report a failure."""

import re
from collections.abc import Iterator

_WORD = re.compile(r""""([^"\n]*)"|'([^'\n]*)'|([^\s;&|<>()"']+)""")
_QUOTED = re.compile(r""""[^"\n]*"|'[^'\n]*'""")
_READERS = "cat|head|tail|sed|awk|nl|less|bat|type|rg|grep|jq|diff|Get-Content"
_READS = re.compile(rf"\b(?:{_READERS})\s")
# Not after a single `|`, where such a program shows another's output.
_PRINTS_FILES = re.compile(
    r"(?:^|&&|\|\||[;(\n]|\b(?:do|then|else|xargs(?: -\S+){0,5})\s|\s-exec\s)[ \t]{0,40}"
    rf"(?:{_READERS}|gh pr diff|git(?: -C \S+| --no-pager){{0,2}} (?:diff|log|show|grep|blame))\b([^;&|\n]*)"
)
_WRITES = re.compile(r"(?:>|\btee(?: -a)?)[ ]?([^\s;&|<>()]+)")
_CHANGES_FOLDER = re.compile(r"\s*\(?cd\s")


def words(command: str) -> Iterator[str]:
    return ("".join(word.groups("")) for word in _WORD.finditer(command))


def reads_files(command: str) -> bool:
    return bool(_READS.search(command))


def folder_entered(command: str) -> str:
    """The folder of a leading `cd`, if there is one."""
    start = _CHANGES_FOLDER.match(command)
    return next(words(command[start.end() :]), "") if start else ""


def hides_exit_status(command: str) -> bool:
    """Whether it can exit 0 though a part failed, as `make | tail` and `make; echo done` do."""
    return bool(re.search(r"[|;\n]", _QUOTED.sub("", command.strip())))


def prints_files(command: str) -> bool:
    """Error lines in a file are no failure, unless the same command wrote that file, as a build its log."""
    bare = _QUOTED.sub("", command)
    written = set(_WRITES.findall(bare)) - {"/dev/null"}
    return any(written.isdisjoint(arguments.split()) for arguments in _PRINTS_FILES.findall(bare))
