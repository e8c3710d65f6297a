"""Each command, hook and tool that works in a checkout, timed once. The rest never look at one."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor

from benchmarks.large_repository.clone import Clone, Usage, show
from stoat_client.connection import Json


def hook(clone: Clone, name: str, session: str = "", **fields: object) -> Usage:
    payload = {"session_id": session or uuid.uuid4().hex, "cwd": str(clone.place.folder), **fields}
    return clone.stoat("hook", name, stdin=json.dumps(payload))


def tool(clone: Clone, name: str, **arguments: object) -> Json:
    """`stoat call` takes the same path as `stoat mcp`."""
    return dict(json.loads(show(name, clone.stoat("call", name, json.dumps(arguments))).output))


def _hooks(clone: Clone, target: str) -> dict[str, Usage]:
    path, _, name = target.partition("#")
    return {
        "session-start": hook(clone, "session-start"),
        "prompt": hook(clone, "prompt", prompt=f"Why must {name} in {path} not allocate?"),
        "failure": hook(clone, "failure", error=f"error: {name} must not allocate"),
        "file": hook(clone, "file", tool_input={"file_path": path}),
    }


def _present_target(clone: Clone) -> tuple[str, str]:
    """A memory that is trusted now, and its first anchor."""
    for number in range(2, 200):
        memory = json.loads(clone.stoat("show", clone.slug(number), "--json").output)
        if (
            memory["trust"] == "trusted"
            and not memory["archived"]
            and memory["anchors"][0]["state"] == "valid"
        ):
            return memory["slug"], memory["anchors"][0]["target"]
    raise LookupError("Hardly a memory is still trusted.")


def when_synced(clone: Clone) -> dict[str, bool]:
    clone.pull(clone.new)
    slug, target = _present_target(clone)
    path, _, name = target.partition("#")
    print("Hooks")
    spoken = {kind: show(kind, used) for kind, used in _hooks(clone, target).items()}
    show("stop, no edit", hook(clone, "stop"))
    hook(clone, "prompt", "editing", prompt="go on")
    file, word = clone.place.folder / path, name.rpartition(".")[2]
    file.write_text(file.read_text().replace(f" {word}(", f" {word}(added: u8, "))
    edit = {"tool_name": "Edit", "tool_input": {"file_path": path}}
    spoken["file, edited"] = show("file, edited", hook(clone, "file", "editing", **edit))
    spoken["stop"] = show("stop, after that", hook(clone, "stop", "editing"))
    print("Commands")
    commands = [
        *([word] for word in ("status", "doctor", "queue", "sync", "check")),
        ["check", "--base", "HEAD"],
        ["review", "--list", "--mine"],
        ["recall", name],
        ["recall", "--path", path],
        ["show", slug],
        ["diff", slug],
        ["confirm", slug],
        ["record", "A symbol", "--anchor", target],
        ["record", "A file", "--anchor", path],
        ["record", f"`{name}` in {path} needs no anchor"],
    ]
    for command in commands:
        show(" ".join(command), clone.stoat(*command, may_fail=command[0] in ("doctor", "check")))
    print("Tools")
    _tools(clone, slug, target)
    return {f"the {kind} hook speaks": bool(used.output) for kind, used in spoken.items()}


def _tools(clone: Clone, slug: str, target: str) -> None:
    tool(clone, "recall", query=f"{target} must not allocate")
    version = tool(clone, "get_memory", slug=slug)["version"]
    tool(clone, "revise_memory", slug=slug, expected_version=version, body="Still so.", anchors=[target])
    stale = tool(clone, "review_memories")["memories"][0]
    item = {
        "slug": stale["slug"],
        "expected_version": stale["version"],
        "action": "archive",
        "reason": "Gone",
    }
    tool(clone, "settle_memories", items=[item])
    tool(clone, "link_memories", slug=slug, relation="supersedes", target=clone.slug(1))
    tool(clone, "rate_memory", slug=slug, verdict="wrong", note="It does allocate.")
    tool(clone, "archive_memory", slug=slug, reason="Gone")
    node = {"id": "one", "kind": "task", "title": f"Speed up {target}", "repository": clone.repository}
    tool(clone, "save_plan", yaml=json.dumps({"plan": "work", "title": "Work", "nodes": [node]}))
    tool(clone, "next_ready")
    claim = tool(clone, "claim_node", plan="work", node="one")["claim"]
    clone.git("commit", "--all", "--message", "Work")
    tool(clone, "report_node", plan="work", node="one", claim=claim, done=True, note="Done.")


def during_a_sync(clone: Clone) -> dict[str, bool]:
    """Agents start just after a pull. This one goes back six months, which is as much to judge."""
    _, target = _present_target(clone)
    has_news = [kind for kind, used in _hooks(clone, target).items() if used.output]
    clone.git("checkout", "--force", "--detach", clone.old)
    print("Just after six months of changes")
    spoken = {kind: show(f"{kind} hook", used) for kind, used in _hooks(clone, target).items()}
    recalled = tool(clone, "recall", query=f"{target} must not allocate")
    with ThreadPoolExecutor() as pool:
        started = list(pool.map(lambda _: hook(clone, "session-start"), range(4)))
    show("the slowest of four agents' starts", max(started))
    show("the rest of the sync", clone.stoat("sync", may_fail=True))
    return {
        **{f"the {kind} hook speaks during a sync": bool(spoken[kind].output) for kind in has_news},
        "four agents are briefed during a sync": all(used.output for used in started),
        "a recall is judged during a sync": "not_reported" not in json.dumps(recalled),
    }
