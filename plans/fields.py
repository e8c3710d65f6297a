"""The types of a plan's fields, with their limits."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from memories.schemas import Title
from stoat_common.anchors.conditions import parse_anchor
from stoat_common.anchors.targets import MAX_LENGTH
from stoat_common.gate_commands import command_for
from stoat_common.remotes import repository_name
from stoat_common.slugs import check_slug
from streams.operations.arguments import LINE, PROSE

MAX_NODES = 1000
MAX_ID_LENGTH = 64


def _repository(spelling: str) -> str:
    if name := repository_name(spelling):
        return name
    raise ValueError("must be a remote URL, host/org/name or org/name. A local path names no repository.")


def _number(value: Any) -> Any:
    return value.strip().removeprefix("#") if isinstance(value, str) else value


def _ref(ref: str) -> str:
    if not re.fullmatch(r"\w[\w+@-]*(?:[./][\w+@-]+)*", ref):
        raise ValueError("must be a branch, a tag or a commit, such as main.")
    return ref


def _runnable(run: str) -> str:
    command_for(run)
    return run.strip()


def _anchor(text: str) -> str:
    anchor = parse_anchor(text)
    if anchor.place.lines:
        raise ValueError("names lines, which move. Name a file, a symbol or a key, and what it `contains`.")
    if not anchor.condition and text.split()[-1] in ("contains", "lacks"):
        raise ValueError(f"needs a quotation after `{text.split()[-1]}`.")
    has_words_after_the_file = re.search(r"\.[a-z]\w* (?!.*\.[a-z]+$)", anchor.place.path)
    if has_words_after_the_file and not (anchor.condition or anchor.place.selector):
        raise ValueError(
            "after the file there can be only #PART, `contains TEXT`, `lacks TEXT` or `is absent`."
        )
    return str(anchor)


def _distinct_options(options: list[str]) -> list[str]:
    if len({option.casefold() for option in options}) < len(options):
        raise ValueError("holds the same option twice.")
    return options


Name = Annotated[
    str, Field(max_length=MAX_ID_LENGTH), LINE, AfterValidator(lambda text: check_slug(text, "ship-core-7"))
]
Description = Annotated[str, Field(max_length=8000), PROSE, AfterValidator(str.strip)]
Repository = Annotated[str, Field(max_length=1000), LINE, AfterValidator(_repository)]
Number = Annotated[int, Field(ge=1, lt=2**31), BeforeValidator(_number)]
Question = Annotated[str, Field(max_length=2000), PROSE, AfterValidator(str.strip)]
Options = Annotated[list[Title], Field(max_length=20), AfterValidator(_distinct_options)]
Command = Annotated[str, Field(max_length=2000), PROSE, AfterValidator(_runnable)]
GitRef = Annotated[str, Field(max_length=250), LINE, AfterValidator(_ref)]
Anchor = Annotated[str, Field(max_length=MAX_LENGTH), LINE, AfterValidator(_anchor)]
Resource = Annotated[Name, AfterValidator(str.lower)]
