"""Finds a session's lessons: a rule that was laid down, or a failure that took work to get past."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from stoat_client.sessions.journal import Entry, Journal, stems

_FAILURES = 2  # with a change between them
_SHARED_STEMS = 2
# Errors that say what to do: from compilers, linters, merges and snapshots, and for a mistyped path.
_SELF_EXPLAINING = re.compile(
    r"\berror(?: TS\d+| CS\d+|\[E\d+])|\berror: .*\[[a-z-]+]$|\bcannot find symbol\b|\bundefined: "
    r"|\bNameError\b|\bcould not apply\b|\bmerge conflict\b|snapshot\b|\bfile or directory not found\b"
    r"|^\d+:\d+ error ",
    re.IGNORECASE | re.MULTILINE,
)
# What unfinished code fails with. They teach nothing if the agent has just written it.
_UNFINISHED_CODE = re.compile(
    r"assert|\bexpect|^(?:--- )?FAIL|\b(?:Syntax|Indentation|Type|Attribute|Key|Index|Value|Reference|Import"
    r"|ModuleNotFound|NotImplemented|NoMethod)Error\b|\bNullPointer|\bpanicked\b"
    r"|\bcannot find (?:module|name)",
    re.IGNORECASE | re.MULTILINE,
)


class Lesson(NamedTuple):
    kind: Literal["rule", "fix"]
    text: str  # the person's words, or the error
    began: float
    ended: float
    files: list[Path]  # those that the agent is known to have edited for it


@dataclass
class _Struggle:
    """One command, from its first failure until it passes."""

    began: float
    follows_own_edits: bool
    errors: list[str] = field(default_factory=list)
    options_tried: set[str] = field(default_factory=set)
    files: list[Path] = field(default_factory=list)
    saw_work: bool = False
    changed_since_failure: bool = False
    matched_a_memory: bool = False

    def fail(self, entry: Entry) -> None:
        is_retry = entry.options in self.options_tried and not self.changed_since_failure
        is_routine = _SELF_EXPLAINING.search(entry.text) or (
            self.follows_own_edits and _UNFINISHED_CODE.search(entry.text)
        )
        if entry.text and not (is_retry or is_routine):
            self.errors.append(entry.text)
        self.options_tried.add(entry.options)
        self.changed_since_failure = False

    def work(self, entry: Entry) -> None:
        self.saw_work = self.changed_since_failure = True
        if entry.text:
            self.files.append(Path(entry.text))

    def match(self) -> None:
        """The memory gets the credit, unless the command fails again after a change."""
        if not self.matched_a_memory:
            self.matched_a_memory, self.errors = True, self.errors[-1:]

    def lesson(self, passed: Entry) -> Lesson | None:
        if len(self.errors) < _FAILURES or not (self.saw_work or passed.options not in self.options_tried):
            return None
        return Lesson("fix", max(self.errors, key=self.errors.count), self.began, passed.time, self.files)


def unrecorded_lessons(session: str) -> list[Lesson]:
    entries, records = Journal(session).entries(), Journal.of_records().entries()
    lessons = sorted([*_rules(entries), *_fixes(entries)], key=lambda lesson: lesson.began)
    return [lesson for lesson in lessons if not any(_is_about(record, lesson) for record in records)]


def _rules(entries: list[Entry]) -> Iterator[Lesson]:
    return (Lesson("rule", one.text, one.time, time.time(), []) for one in entries if one.kind == "rule")


def _fixes(entries: list[Entry]) -> list[Lesson]:
    struggles: dict[str, _Struggle] = {}
    lessons: list[Lesson] = []
    latest, edited_this_turn = None, False
    for entry in entries:
        if entry.kind in ("prompt", "edited"):
            edited_this_turn = entry.kind == "edited"
        if entry.kind == "failed":
            latest = struggles.setdefault(entry.command, _Struggle(entry.time, edited_this_turn))
            latest.follows_own_edits |= edited_this_turn and not latest.errors
            latest.fail(entry)
            lessons = [lesson for lesson in lessons if lesson.text != entry.text]  # it was not fixed
        elif entry.kind == "matched" and latest:
            latest.match()
        elif entry.kind in ("passed", "edited"):
            ended = struggles.pop(entry.command, None)
            if ended and (lesson := ended.lesson(entry)):
                lessons.append(lesson)
            for struggle in struggles.values():
                struggle.work(entry)
    return lessons


def _is_about(record: Entry, lesson: Lesson) -> bool:
    subject = stems(" ".join([lesson.text, *(file.name for file in lesson.files)]))
    shared = set(subject).intersection(record.text.split())
    return record.time >= lesson.began and len(shared) >= min(_SHARED_STEMS, (len(subject) + 1) // 2)
