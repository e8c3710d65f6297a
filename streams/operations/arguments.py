"""Lenient parsing of agents' arguments, with errors that name the field."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self, get_args, get_origin

from django.http import QueryDict
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
)
from pydantic_core import ErrorDetails

from stoat_common.secrets import describe_secret
from stoat_common.text import as_list, one_line, shortened, visible
from streams.refusals import BadRequest, Invalid

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_MAX_DEPTH = 16
_MAX_ERRORS = 10
_SCANNED = "scanned"
# Some agents fill in every argument, with "" for none. That could not name one of these.
_NAMING_FIELDS = ("slug", "plan", "repository", "scope", "path")

# Marks an argument that the local client supplies. It is in the REST API, but agents are not offered it.
LOCAL = Field(json_schema_extra={"x-local": True})


def without_secrets(text: str, *, known_formats_only: bool = False) -> str:
    if found := describe_secret(text, known_formats_only=known_formats_only):
        raise ValueError(found)
    return text


def not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank.")
    return text


def _normalize_choice(value: Any) -> Any:
    return re.sub(r"[\s_-]+", "-", value.strip().lower()) if isinstance(value, str) else value


def shared_text(clean: Callable[[str], str]) -> AfterValidator:
    """For text that other agents will read: cleaned of what a reader cannot see, and free of secrets."""

    def validate(text: str, info: ValidationInfo) -> str:
        return without_secrets(not_blank(clean(text)), known_formats_only=info.context == _SCANNED)

    return AfterValidator(validate)


# Put these after the length limit in an `Annotated`, so that oversized text is refused before it is scanned.
LINE = shared_text(one_line)
PROSE = shared_text(visible)
# Accepts `How To` and `how_to` for `how-to`.
CHOICE = BeforeValidator(_normalize_choice)

Position = Annotated[int, Field(ge=0, le=2**53)]
WaitSeconds = Annotated[float, Field(ge=0, le=50)]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, raw: Mapping[str, Any], *, scanned: bool = False) -> Self:
        """`scanned`: the values come from a document that was checked for secrets, with its comments."""
        try:
            return cls.model_validate(cls.normalize(raw), context=_SCANNED if scanned else None)
        except ValidationError as error:
            raise invalid_arguments(error) from None

    @classmethod
    def normalize(cls, raw: Mapping[str, Any]) -> dict[str, Any]:
        """Null and an empty name count as absent. A list may arrive as JSON or comma-separated text."""
        given = {}
        for name, value in raw.items():
            if name not in cls.model_fields:
                offered = ", ".join(cls.offered_fields()) or "none"
                field = shortened(one_line(_UNSTORABLE.sub("?", name)), 60)
                raise Invalid(f"is not an argument here. The arguments are: {offered}.", field=field)
            if isinstance(value, str) and _is_list(cls.model_fields[name].annotation):
                value = as_list(value)
            _check_storable(name, value)
            if value is not None and not (value == "" and name in _NAMING_FIELDS):
                given[name] = value
        return given

    @classmethod
    def offered_fields(cls) -> list[str]:
        return [
            name
            for name, field in cls.model_fields.items()
            if field.json_schema_extra != LOCAL.json_schema_extra
        ]


def json_object(body: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(body or b"{}")
    except RecursionError:
        raise BadRequest(f"The request's JSON is nested more than {_MAX_DEPTH} deep.") from None
    except ValueError as error:
        raise BadRequest(f"The request's body is not JSON: {error}.") from None
    if not isinstance(parsed, dict):
        raise BadRequest("The request's body must be a JSON object that holds the arguments.")
    return parsed


def query_arguments(query: QueryDict) -> dict[str, str]:
    """A repeated parameter is a list, which arguments accept as comma-separated text."""
    joined = {name: ",".join(filter(None, values)) for name, values in query.lists()}
    return {name: value for name, value in joined.items() if value}


def _is_list(annotation: Any) -> bool:
    return get_origin(annotation) is list or any(_is_list(part) for part in get_args(annotation)[:1])


def _check_storable(field: str, value: Any) -> None:
    """Refuses text that Postgres cannot store. Breadth-first, because recursion is slow on large input."""
    level = [value]
    for _ in range(_MAX_DEPTH + 1):
        if _UNSTORABLE.search("".join([part for part in level if isinstance(part, str)])):
            raise Invalid("holds a NUL character or a lone surrogate. Remove it.", field=field)
        inside: list[Any] = []
        for container in [part for part in level if isinstance(part, (dict, list))]:
            inside += container
            if isinstance(container, dict):
                inside += container.values()
        if not inside:
            return
        level = inside
    raise Invalid(f"is nested more than {_MAX_DEPTH} deep.", field=field)


def invalid_arguments(failure: ValidationError, *, within: int = 0) -> Invalid:
    """`within` is the number of models that enclose the arguments, and that a field's name leaves out."""
    errors = failure.errors(include_url=False, include_input=False)
    found = [
        {"field": ".".join(map(str, error["loc"][within:])), "detail": _reason(error)}
        for error in errors[:_MAX_ERRORS]
    ]
    first, *others = found
    reason = " ".join([first["detail"], *(f"{other['field']}: {other['detail']}" for other in others)])
    return Invalid(reason, field=first["field"] or None, errors=found)


def _reason(error: ErrorDetails) -> str:
    if error["type"] == "missing":
        return "is required."
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    message = re.sub(r"^(Input|String|List|Value) should", "should", error["msg"])
    return message.replace(" after validation", "") + "."
