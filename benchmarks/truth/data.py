"""The data files: SPLIT/OWNER+NAME.yaml, each with one repository's memories and their labels."""

from pathlib import Path

import yaml
from pydantic import BaseModel

SPLITS = ("tuning", "held-out")


class Memory(BaseModel, extra="forbid"):
    title: str
    body: str
    kind: str
    anchors: list[str]
    still_true: bool | None = None  # at the latest commit; None until it is labelled
    reason: str = ""


class Project(BaseModel, extra="forbid"):
    repository: str  # at GitHub, as owner/name
    old: str  # the commit that the memories were written from
    latest: str
    memories: list[Memory]

    @property
    def folder(self) -> str:
        return self.repository.replace("/", "+")


def read_split(split: str) -> list[Project]:
    files = sorted((Path(__file__).parent / split).glob("*.yaml"))
    return [Project.model_validate(yaml.safe_load(file.read_bytes())) for file in files]
