"""The scripted sessions, and their split into a half for tuning and a half that is held out."""

import hashlib
from pathlib import Path
from typing import Any, NamedTuple

import yaml


class Session(NamedTuple):
    name: str
    has_lesson: bool
    steps: list[dict[str, Any]]


def sessions(*, held_out: bool) -> list[Session]:
    """Of each label, the names are ordered by their hashes, and every second one is held out."""
    chosen = []
    for file_name, has_lesson in (("with_lesson.yaml", True), ("without_lesson.yaml", False)):
        scripts = yaml.safe_load(Path(__file__).with_name(file_name).read_bytes())
        names = sorted(scripts, key=lambda name: hashlib.sha256(name.encode()).digest())
        chosen += [Session(name, has_lesson, scripts[name]) for name in names[held_out::2]]
    return chosen
