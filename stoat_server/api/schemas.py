"""JSON Schemas with no references and no unions with null, which several agents get wrong."""

from typing import Any

import jsonref
from pydantic import BaseModel

from streams.operations.arguments import Arguments

JsonSchema = dict[str, Any]

# The server enforces limits and names them when it refuses, so they need not fill every agent's context.
_NOT_FOR_AGENTS = frozenset({"minimum", "exclusiveMinimum", "maxLength", "maxItems", "additionalProperties"})


def arguments_schema(arguments: type[Arguments]) -> JsonSchema:
    """An optional argument is one that is not in `required`."""
    return _simplified(_inlined(arguments.model_json_schema()), nullable=False)


def tool_input_schema(arguments: type[Arguments]) -> JsonSchema:
    schema = arguments_schema(arguments)
    offered = {name: _without_limits(schema["properties"][name]) for name in arguments.offered_fields()}
    required = {"required": schema["required"]} if "required" in schema else {}
    return {"type": "object", "properties": offered, **required}


def tool_output_schema(result: type[BaseModel]) -> JsonSchema:
    flat = _simplified(_inlined(result.model_json_schema(mode="serialization")), nullable=True)
    # The local client answers in the server's place when it queues a write.
    return {key: value for key, value in flat.items() if key != "required"}


def _without_limits(schema: JsonSchema) -> JsonSchema:
    return {
        key: _without_limits(value) if key == "items" else value
        for key, value in schema.items()
        if _is_worth_saying(key, value)
    }


def _is_worth_saying(key: str, value: Any) -> bool:
    if key in ("maximum", "exclusiveMaximum"):
        return bool(value < 2**31)  # beyond that, it is only what a column holds
    if key == "default":
        return bool(value)
    return key not in _NOT_FOR_AGENTS


def _inlined(schema: JsonSchema) -> JsonSchema:
    return dict(jsonref.replace_refs(schema, merge_props=True, proxies=False))


def _simplified(schema: JsonSchema, *, nullable: bool) -> JsonSchema:
    """Without titles, and without unions with null."""

    def flat(part: Any) -> Any:
        return _simplified(part, nullable=nullable) if isinstance(part, dict) else part

    rest = {key: value for key, value in schema.items() if key not in ("$defs", "anyOf", "title")}
    if rest.get("default", ...) is None:
        del rest["default"]
    if "anyOf" in schema:
        [option] = [flat(option) for option in schema["anyOf"] if option != {"type": "null"}]
        if nullable:
            option["type"] = [option["type"], "null"]
            if "enum" in option:
                option["enum"] = [*option["enum"], None]
        return {**option, **rest}
    for key in rest.keys() & {"items", "additionalProperties"}:
        rest[key] = flat(rest[key])
    if "prefixItems" in rest:
        rest["prefixItems"] = [flat(part) for part in rest["prefixItems"]]
    if "properties" in rest:
        rest["properties"] = {name: flat(part) for name, part in rest["properties"].items()}
    return rest
