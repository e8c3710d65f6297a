"""Plans and journals as lines for people to read."""

import re
from collections import Counter
from collections.abc import Iterator

from stoat_client import rendering
from stoat_client.connection import Json
from stoat_common.actors import actor_name
from stoat_common.text import one_line, quoted, shortened

_MAX_LANES = 12  # past this the lines tell less than the list of what each node needs
# A node gets the shape of the first of these fields that it has.
_SHAPES = {"question": '{"%s"}', "guard": '{{"%s"}}', "package": '(["%s"])', "id": '["%s"]'}
_STYLES = {
    "done": "fill:#d3f2dc,stroke:#1a7f37",
    "ready": "fill:#dbeafe,stroke:#0969da",
    "claimed": "fill:#ece0ff,stroke:#8250df",
    "waiting": "fill:#fff3c4,stroke:#9a6700",
    "failed": "fill:#ffdcd9,stroke:#cf222e",
    "unknown": "fill:#ffffff,stroke:#57606a,stroke-dasharray:4",
    "blocked": "fill:#eaeef2,stroke:#57606a",
}


def heading(plan: Json) -> str:
    progress = f"{plan['counts'].get('done', 0)} of {sum(plan['counts'].values())} done"
    archived = ", archived" if plan["archived"] else ""
    return f"{plan['title']}  [{plan['plan']}, version {plan['version']}]  {progress}{archived}"


def plans(result: Json) -> list[str]:
    return [*map(heading, result["plans"])] or [
        "There are no plans yet. Add one with `stoat plan push FILE`."
    ]


def graph(plan: Json) -> Iterator[str]:
    nodes = plan["nodes"]
    width = max(len(node["id"]) for node in nodes)
    yield heading(plan)
    yield ""
    for node, (joins, below) in zip(nodes, _lanes(nodes), strict=True):
        title = "" if node["title"] == node["id"] else shortened(one_line(node["title"]), 80)
        yield f"{joins}  {node['id']:<{width}}  {node['status']:<7}  {node['kind']:<8}  {title}".rstrip()
        yield f"{below}  {'':<{width}}  {_status_line(node)}".rstrip()
    for event in plan.get("history", []):
        yield rendering.event(event)
        if note := event["data"].get("note"):
            yield quoted(note)


def _status_line(node: Json) -> str:
    parts = [one_line(node.get("reason", ""))]
    if node["origin"] and "reason" in node:  # with no reason, the origin is only that of its claim
        how = "reported by the client of" if node.get("reported_by_client") else f"{node['origin']} by"
        parts.append(f"({how} {actor_name(node['by'])}, {rendering.moment(node['at'])})")
    if node["holder"]:
        until = f" until {rendering.moment(node['expires_at'])}" if node.get("expires_at") else ""
        parts.append(f"Held by {actor_name(node['holder'])}{until}.")
    if node["status"] == "blocked":
        parts.append(f"Waits for {', '.join(node['blockers'])}.")
    return " ".join(filter(None, parts))


def _lanes(nodes: list[Json]) -> list[tuple[str, str]]:
    """Each node's row and the row below it. A lane runs from a node down to its last dependent."""
    dependents = Counter(need for node in nodes for need in node["needs"])
    lanes: list[str | None] = []
    rows = []
    for node in nodes:
        joined = [index for index, owner in enumerate(lanes) if owner in node["needs"]]
        dependents.subtract(node["needs"])
        lanes = [owner if owner and dependents[owner] else None for owner in lanes]
        free = [index for index in [*joined, *range(len(lanes))] if lanes[index] is None]
        own = free[0] if free else len(lanes)
        if own == _MAX_LANES:
            return [("*", " ")] * len(nodes)
        lanes[own : own + 1] = [node["id"] if dependents[node["id"]] else None]
        span = range(min([own, *joined]), max([own, *joined]))
        marks = {
            **{index: "|" for index, owner in enumerate(lanes) if owner},
            **dict.fromkeys(joined, "+"),
            own: "*",
        }
        fills = ["-" if index in span else " " for index in range(len(lanes))]
        row = "".join(marks.get(index, fill) + fill for index, fill in enumerate(fills))
        rows.append((row, " ".join("|" if owner else " " for owner in lanes)))
    width = 2 * len(lanes) - 1
    return [(row.rstrip().ljust(width), below.ljust(width)) for row, below in rows]


def mermaid(plan: Json) -> Iterator[str]:
    # Ids of our own, since a plan's may be Mermaid's keywords.
    names = {node["id"]: f"n{index}" for index, node in enumerate(plan["nodes"])}
    yield "flowchart TD"
    for node in plan["nodes"]:
        lines = dict.fromkeys(
            [node["id"], shortened(one_line(node["title"]), 80), f"{node['kind']}, {node['status']}"]
        )
        template = next(template for field, template in _SHAPES.items() if field in node)
        shape = template % "<br>".join(map(_escaped, lines))
        yield f"  {names[node['id']]}{shape}:::{node['status']}"
        yield from (f"  {names[need]} --> {names[node['id']]}" for need in node["needs"] if need in names)
    yield from (f"  classDef {status} {style},color:#1f2328" for status, style in _STYLES.items())


def _escaped(text: str) -> str:
    return re.sub(r"[^\w ,./?-]", lambda match: f"#{ord(match[0])};", text)


def saved(result: Json) -> Iterator[str]:
    yield f"{result['plan']} is at version {result['version']}."
    for change in ("added", "changed", "removed", "reset"):
        if result[change]:
            yield f"  {change}: {shortened(', '.join(result[change]), 400)}"
    for loss in result.get("lost", []):
        yield f"  {loss}"


def _session(card: Json) -> str:
    counts = ", ".join(f"{name} {card[name]}" for name in ("claims", "reports", "memories"))
    return f"{card['session']}  {actor_name(card['actor'])}  {rendering.moment(card['last_at'])}  {counts}"


def sessions(result: Json) -> list[str]:
    more = [f"For older ones, add --before {result['before']}"] if result.get("before") else []
    return [*map(_session, result["sessions"]), *more] or ["No session was found."]


def journal(result: Json) -> Iterator[str]:
    yield _session(result)
    yield ""
    for entry in result["entries"]:
        subject = entry["memory"] or "/".join(filter(None, (entry["plan"], entry["node"])))
        yield f"{rendering.moment(entry['at'])}  {entry['deed']} {subject}"
        if entry["text"]:
            yield quoted(entry["text"])
        links = entry.get("links", {})
        for kind in ("commits", "pull_requests", "issues"):
            if names := entry.get(kind):
                yield f"  {kind.replace('_', ' ')}: {', '.join(links.get(name, name) for name in names)}"
