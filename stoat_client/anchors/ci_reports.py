"""The result of `stoat check`, in the formats that code hosts show beside a diff."""

import hashlib
from collections.abc import Iterator

from stoat_client import rendering
from stoat_client.connection import Json
from stoat_common.anchors.conditions import path_of
from stoat_common.anchors.states import DRIFTED, INTACT


def github_annotations(result: Json) -> Iterator[str]:
    for memory, anchor in _drifted(result):
        place = {"file": anchor["path"], "line": anchor["line"], "title": f"Stale memory {memory['slug']}"}
        properties = ",".join(
            f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
            for name, value in place.items()
            if value
        )
        message = "\n".join(_explanation(memory, anchor))
        yield f"::warning {properties}::{_escaped(message)}"
    for memory in result["unjudged"]:
        message = "\n".join(
            [f"{memory['slug']}: {memory['title']}", *map(rendering.anchor, _unjudged(memory))]
        )
        yield f"::warning title=Memory not judged::{_escaped(message)}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def gitlab_code_quality(result: Json) -> list[Json]:
    findings = []
    for memory, anchor in _drifted(result):
        severity = "major" if memory.get("doubt") == "high" else "minor"
        description = f"Stale memory {memory['slug']}: {' | '.join(_explanation(memory, anchor))}"
        findings.append(_finding("stale-memory", severity, description, memory, anchor))
    for memory in result["unjudged"]:
        for anchor in _unjudged(memory):
            description = (
                f"Memory {memory['slug']} not judged: {memory['title']} | {rendering.anchor(anchor)}"
            )
            findings.append(_finding("memory-not-judged", "info", description, memory, anchor))
    return findings


def _finding(check: str, severity: str, description: str, memory: Json, anchor: Json) -> Json:
    # GitLab tells new findings from old by this, so it leaves out the line and the wording.
    identity = f"{check} {memory['slug']} {anchor['target']}"
    return {
        "check_name": f"stoat/{check}",
        "description": description,
        "severity": severity,
        "fingerprint": hashlib.sha256(identity.encode()).hexdigest(),
        "location": {
            "path": path_of(anchor["moved_to"] or anchor["target"]),
            "lines": {"begin": anchor.get("line") or 1},
        },
    }


def _drifted(result: Json) -> Iterator[tuple[Json, Json]]:
    for memory in result["stale"]:
        yield from ((memory, anchor) for anchor in memory["anchors"] if anchor["state"] in DRIFTED)


def _unjudged(memory: Json) -> list[Json]:
    return [anchor for anchor in memory["anchors"] if anchor["state"] not in INTACT]


def _explanation(memory: Json, anchor: Json) -> list[str]:
    return [memory["title"], rendering.anchor(anchor), *rendering.doubt(memory), _advice(memory)]


def _advice(memory: Json) -> str:
    if any(anchor["state"] == "missing" for anchor in memory["anchors"]):
        return f"Give it new anchors, or archive it: stoat revise {memory['slug']} --anchor TARGET"
    return f"If it still holds, run: stoat confirm {memory['slug']}"
