"""Replies that hold memories, cut down for an agent's context. REST and the commands keep every field."""

from typing import Any

_Json = dict[str, Any]

_SHORTENED_TOOLS = ("recall", "get_memory", "claim_node")
_ALWAYS = ("slug", "title", "kind", "scope", "trust", "version", "relevance", "semantic", "results")
# `trust` and the order of results say as much, and only a client has a use for the digest.
_DERIVED = ("score", "integrity", "text_digest")
_USAGE = ("delivered", "helped", "irrelevant", "wrong")
_IN_DOUBT = ("stale", "unverified")


def short_reply(tool: str, reply: _Json) -> _Json:
    if tool == "get_memory":
        return _short_memory(reply)
    if tool == "claim_node":
        return {**reply, "memories": _short_list(reply["memories"])}
    if tool == "recall":
        is_judged = any(memory["anchors"] for memory in reply["results"])
        shortened = {
            "results": _short_list(reply["results"], reply["searched"]["repository"]),
            "searched": _without_empty(reply["searched"]),
            "checkout": _short_checkout(reply) if is_judged else None,
        }
        return _without_empty(reply | shortened)
    return reply


def short_reply_schema(tool: str, schema: _Json) -> _Json:
    """The output schema that `short_reply` keeps to."""
    return _loosened(schema) if tool in _SHORTENED_TOOLS else schema


def _short_memory(memory: _Json) -> _Json:
    short = {name: value for name, value in memory.items() if name not in _DERIVED}
    for role in ("author", "revised_by"):
        short[role] = memory[role] and _short_actor(memory[role])
    if "body" in memory or memory["excerpt"] == memory["title"]:
        short.pop("excerpt", None)
    if memory.get("created_at") == memory.get("updated_at"):
        short.pop("created_at", None)
    if (judged := memory.get("judged")) and memory["trust"] not in _IN_DOUBT:
        short["judged"] = {"against": "team_view"} if judged["against"] == "team_view" else None
    if "usage" in memory:
        short["usage"] = {name: memory["usage"][name] for name in _USAGE}
    short["reported_wrong"] = [
        _without_empty(report | {"by": _short_actor(report["by"])})
        for report in memory.get("reported_wrong", [])
    ]
    short["anchors"] = [_without_empty(anchor) for anchor in memory["anchors"]]
    short["checkout"] = _short_checkout(memory) if memory["anchors"] else None
    return _without_empty(short)


def _short_list(memories: list[_Json], searched_repository: str | None = None) -> list[_Json]:
    """What the memory before has said already is not repeated."""
    listed = []
    said: _Json = {}
    for memory in map(_listed_memory, memories):
        repeated = {"repository": searched_repository, **said}
        listed.append({name: value for name, value in memory.items() if repeated.get(name, ...) != value})
        said = {"author": memory.get("author")}
    return listed


def _listed_memory(memory: _Json) -> _Json:
    """Also without what get_memory can add, if the memory turns out to matter."""
    short = _short_memory(memory)
    if "relevance" in short:
        short["relevance"] = round(short["relevance"], 2)
    for role in short.keys() & {"author", "revised_by"}:
        if "person" in short[role]:
            short[role].pop("agent", None)
    if short["trust"] == "trusted":
        notable = [one for one in short.get("anchors", []) if one.keys() - {"target", "state"}]
        short |= {"anchors": notable, "judged": None, "updated_at": None}
    return _without_empty(short)


def _short_actor(actor: _Json) -> _Json:
    """`imported` stays even if it is empty, since it says that the author is not known."""
    return {name: actor[name] for name in ("person", "agent", "imported") if actor.get(name) is not None}


def _short_checkout(reply: _Json) -> _Json:
    """Enough to notice that trust was judged in the wrong worktree."""
    checkout = reply.get("checkout", {})
    return _without_empty({"path": checkout.get("path"), "branch": checkout.get("branch")})


def _without_empty(fields: _Json) -> _Json:
    return {name: value for name, value in fields.items() if value or name in _ALWAYS}


def _loosened(schema: _Json) -> _Json:
    loose = dict(schema)
    if "required" in schema:
        loose["required"] = [name for name in schema["required"] if name in _ALWAYS]
    if "items" in schema:
        loose["items"] = _loosened(schema["items"])
    if "properties" in schema:
        loose["properties"] = {name: _loosened(part) for name, part in schema["properties"].items()}
    return loose
