"""Memories and events as lines for people to read."""

from collections.abc import Iterator
from textwrap import indent

from stoat_client.connection import Json
from stoat_common.actors import actor_name
from stoat_common.text import one_line, quoted

_STATUS_ADVICE = {
    "FOUND": ": a likely match that is not stale",
    "FALLBACK_REQUIRED": ": the best match is not verified against this code, so check the repository",
    "NO_MATCH": ": no memory matched closely",
}
_UNVERIFIED = {
    "awaiting_merge": "its code has not been merged",
    "behind": "this checkout is behind its code",
    "filtered": "only a Git LFS pointer or encrypted text stands in for the file",
    "no_baseline": "it was given without its files; check it, then confirm it",
    "not_at_commit": "it was not at the commit that its author named; revise the memory's anchors",
    "not_fetched": "this partial clone lacks a file that it would take to tell",
    "not_reported": "no client has reported on it",
    "other_grammar": "it was hashed by another version of Stoat, and the old code is not here",
    "other_repository": "this token does not cover it",
    "reworded": "its words were changed for later code than this; pull, or check it and confirm it",
    "shallow_clone": "this clone is too shallow to tell",
    "sparse_checkout": "it is outside this sparse checkout",
    "submodule": "it is in a submodule",
    "team_view_disputed": "the default branch may have changed; `stoat sync` in a clone of it settles that",
    "unreadable": "the file cannot be read or parsed",
}
_USAGE = ("delivered", "helped", "irrelevant", "wrong", "fixed")
_CARD_LISTS = {"vouched_by": "vouched for by", "superseded_by": "superseded by", "contradicts": "contradicts"}


def moment(timestamp: str) -> str:
    return f"{timestamp[:10]} {timestamp[11:16]} UTC"


def _quoted_unless_title(wording: Json, field: str) -> Iterator[str]:
    if wording[field] != wording["title"]:
        yield quoted(wording[field])


def revision(where: Json) -> str:
    commit = (where["commit"] or "no commit")[:10]
    return f"{where['branch']} ({commit})" if where["branch"] else commit


def anchor(shown: Json) -> str:
    line = f"{shown['state']}: {shown['target']}"
    if shown["moved_to"]:
        line += f", now at {shown['moved_to']}"
    if shown["reason"]:
        line += f" ({_UNVERIFIED.get(shown['reason'], shown['reason'])})"
    if shown.get("problem"):
        line += f". {shown['problem']}"
    if shown.get("changed_around"):
        line += "; that holds, though the rest has changed"
    if shown.get("changed_uses"):
        line += f"; it uses {', '.join(shown['changed_uses'])}, which changed"
    return line


def doubt(memory: Json) -> Iterator[str]:
    if memory.get("doubt"):
        cause = memory.get("doubt_cause") or "nothing that it mentions came or went"
        yield f"{memory['doubt']} doubt: {cause}"


def wrong_report(report: Json) -> str:
    where = f" on {report['branch']}" if report.get("branch") else ""
    note = f": {one_line(report['note'])}" if report.get("note") else ""
    return f"by {actor_name(report['by'])}{where}{note}"


def wrong_reports(memory: Json) -> Iterator[str]:
    return (f"reported wrong {wrong_report(report)}" for report in memory.get("reported_wrong", []))


def pending(note: Json) -> str:
    change = f"superseded by {note['successor']}" if note["successor"] else f"{note['action']}d"
    where = f" on {note['branch']}" if note["branch"] else ""
    reach = "applies here, and elsewhere once merged" if note["applies_here"] else "awaits its merge"
    return f"pending: {change}{where}, by {actor_name(note['by'])}; that {reach}"


def _anchor_lines(memory: Json) -> Iterator[str]:
    for shown in memory["anchors"]:
        yield f"  {anchor(shown)}"
        if shown.get("diff"):
            yield indent(shown["diff"], "    ")
    if (judged := memory["judged"]) and judged["against"] == "team_view":
        yield f"  judged by {revision(judged)} of {judged['repository']} at {moment(judged['reported_at'])}"


def _text_lines(memory: Json, field: str) -> Iterator[str]:
    yield from _quoted_unless_title(memory, field)
    if previous := memory.get("previous_wording"):
        yield f"  until its code arrives, version {previous['version']} may be the one that holds:"
        yield quoted(previous["title"])
        yield from _quoted_unless_title(previous, "excerpt")


def card(memory: Json) -> Iterator[str]:
    place = memory["plan"] or memory["repository"] or memory["scope"]
    yield f"{memory['title']}  [{memory['slug']}]"
    yield "  " + ", ".join([memory["kind"], place, memory["trust"], *(f"#{tag}" for tag in memory["tags"])])
    reviser = f", reworded by {actor_name(memory['revised_by'])}" if memory["revised_by"] else ""
    age = f"version {memory['version']}, {moment(memory['updated_at'])}"
    yield f"  by {actor_name(memory['author'])}{reviser}; {age}"
    if memory.get("applies_to"):
        yield f"  applies to {', '.join(memory['applies_to'])}"
    for key, label in _CARD_LISTS.items():
        if memory[key]:
            yield f"  {label} {', '.join(memory[key])}"
    yield from (f"  {pending(note)}" for note in memory.get("pending", []))
    yield from (f"  {line}" for line in (*wrong_reports(memory), *doubt(memory)))
    yield from _anchor_lines(memory)


def recalled(result: Json) -> Iterator[str]:
    words_only = "" if result["semantic"] else " (searched by words only)"
    yield result["status"] + _STATUS_ADVICE.get(result["status"], "") + words_only
    if result.get("notice"):
        yield result["notice"]
    for correction in result.get("corrections", []):
        change = f"{correction['change']} by {actor_name(correction['by'])}"
        yield f"Since you were given {correction['slug']}, it was {change}."
    if "checkout" in result and any(memory["anchors"] for memory in result["results"]):
        yield f"Judged in {result['checkout']['path']} at {revision(result['checkout'])}."
    for memory in result["results"]:
        yield ""
        yield from card(memory)
        yield from _text_lines(memory, "excerpt")
    if leads := result.get("leads"):
        yield ""
        yield from (f"Near miss: {lead['title']}  [{lead['slug']}]" for lead in leads)


def detail(memory: Json) -> Iterator[str]:
    yield from card(memory)
    yield from (f"  {flag}" for flag in ("immutable", "archived") if memory[flag])
    counts = [f"{name} {count}" for name in _USAGE if (count := memory["usage"][name])]
    yield f"  usage: {', '.join(counts) or 'none yet'}"
    yield from _text_lines(memory, "body")
    yield from (f"  {link['source']} {link['relation']} {link['target']}" for link in memory["links"])
    if memory.get("links_next"):
        yield f"  There are more links: add --links-after {memory['links_next']}."
    yield from (f"  version {entry['version']}  {event(entry)}" for entry in memory["history"])
    if memory.get("history_next"):
        yield f"  The history goes on: add --history-after {memory['history_next']}."


def recorded(result: Json) -> Iterator[str]:
    if result.get("queued"):
        yield result["detail"]
    else:
        verb = "Recorded" if result["created"] else "Already recorded as"
        yield f"{verb} {result['slug']} ({result['repository'] or result['scope']})."
    if result.get("notice"):
        yield result["notice"]
    yield from (f"Similar: {memory['title']}  [{memory['slug']}]" for memory in result.get("similar", []))


def written(result: Json) -> Iterator[str]:
    yield f"{result['slug']} is at version {result['version']}."
    if result.get("notice"):
        yield result["notice"]


def event(entry: Json) -> str:
    data = entry["data"]
    about = [
        data[key]
        for key in ("slug", "node", "anchor", "relation", "target", "title", "reason", "note")
        if data.get(key)
    ]
    summary = " ".join(" ".join(map(str, about)).split())
    source = f"{actor_name(entry['actor'])}, {entry['origin']}"
    return f"{moment(entry['at'])}  {entry['type']}  {summary}  ({source})"
