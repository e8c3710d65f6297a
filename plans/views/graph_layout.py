"""Lays a plan out from top to bottom, each node in a row below those that it needs.

An edge that passes other rows runs in a lane beside their nodes. Edges that share an end share a lane.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from statistics import fmean
from typing import NamedTuple

from plans.kinds import KINDS
from plans.observers.catalog import host_of
from plans.schemas import NodeCard

NODE_WIDTH, NODE_HEIGHT = 186, 108
_ROW_PITCH = NODE_HEIGHT + 34
_GAP = 14
_NODES_IN_A_ROW = 3
# Past this many places in lanes, edges go straight, behind the nodes.
_MAX_LANE_PLACES = 20_000


class _Lane(NamedTuple):
    """Named for the node that its edges all leave, or all reach."""

    node: str
    leaving: bool
    row: int


_Waypoint = str | _Lane


class Box(NamedTuple):
    node: NodeCard
    x: int
    y: int

    @property
    def caption(self) -> str:
        """An untitled issue or pull request goes by its number, since its repository has its own line."""
        node = self.node
        if not node.number or not re.fullmatch(rf"{re.escape(node.repository)}([#!]\d+)?", node.title):
            return node.title
        sign = host_of(node.repository).pull_request_sign if KINDS[node.kind].is_pull_request else "#"
        return f"{sign}{node.number}"


class Edge(NamedTuple):
    path: str
    passed: bool  # the node that it leaves is done


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    edges: list[Edge]
    width: int
    height: int
    node_width: int = NODE_WIDTH
    node_height: int = NODE_HEIGHT


def draw(nodes: Sequence[NodeCard]) -> Drawing:
    """`nodes` come each after those that it needs."""
    rows = _rows(nodes)
    routes = _routes(nodes, rows)
    centres, width = _centres(rows, routes)
    done = {node.id for node in nodes if node.status == "done"}
    return Drawing(
        boxes=[Box(node, centres[node.id] - NODE_WIDTH // 2, rows[node.id] * _ROW_PITCH) for node in nodes],
        edges=[Edge(_path(route, rows, centres), route[0] in done) for route in routes],
        width=width,
        height=max(rows.values(), default=0) * _ROW_PITCH + NODE_HEIGHT,
    )


def _rows(nodes: Sequence[NodeCard]) -> dict[str, int]:
    rows: dict[str, int] = {}
    filled: Counter[int] = Counter()
    needs = {node.id: node.needs for node in nodes}
    for node in nodes:
        # A question sits just above the node that asked it, not at the top of the plan.
        above = needs[node.asked_from] if node.asked_from else node.needs
        first = max((rows[key] + 1 for key in above if key in rows), default=0)
        rows[node.id] = next(row for row in count(first) if filled[row] < _NODES_IN_A_ROW)
        filled[rows[node.id]] += 1
    return rows


def _routes(nodes: Sequence[NodeCard], rows: dict[str, int]) -> list[list[_Waypoint]]:
    edges = [(need, node) for node in nodes for need in node.needs]
    if sum(rows[node.id] - rows[need] - 1 for need, node in edges) > _MAX_LANE_PLACES:
        return [[need, node.id] for need, node in edges]
    followers = Counter(need for need, _ in edges)
    routes: list[list[_Waypoint]] = []
    for need, node in edges:
        leaving = followers[need] >= len(node.needs)
        between = range(rows[need] + 1, rows[node.id])
        routes.append(
            [need, *(_Lane(need if leaving else node.id, leaving, row) for row in between), node.id]
        )
    return routes


def _row(point: _Waypoint, rows: dict[str, int]) -> int:
    return point.row if isinstance(point, _Lane) else rows[point]


def _width_of(point: _Waypoint) -> int:
    return _GAP + (0 if isinstance(point, _Lane) else NODE_WIDTH)


def _centres(rows: dict[str, int], routes: list[list[_Waypoint]]) -> tuple[dict[_Waypoint, int], int]:
    """Each row is centred, and ordered by where its edges come from, which keeps most from crossing."""
    sources: dict[_Waypoint, set[_Waypoint]] = {key: set() for key in rows}
    for route in routes:
        for source, point in pairwise(route):
            sources.setdefault(point, set()).add(source)
    by_row: defaultdict[int, list[_Waypoint]] = defaultdict(list)
    for point in sources:
        by_row[_row(point, rows)].append(point)
    width = max((sum(map(_width_of, points)) for points in by_row.values()), default=0)
    centres: dict[_Waypoint, int] = {}
    for _, points in sorted(by_row.items()):
        points.sort(key=lambda point: fmean([centres[source] for source in sources[point]] or [width]))
        left = (width - sum(map(_width_of, points))) // 2
        for point in points:
            centres[point] = left + _width_of(point) // 2
            left += _width_of(point)
    return centres, width


def _path(route: list[_Waypoint], rows: dict[str, int], centres: dict[_Waypoint, int]) -> str:
    curves = []
    for source, point in pairwise(route):
        top, bottom = _row(source, rows) * _ROW_PITCH + NODE_HEIGHT, _row(point, rows) * _ROW_PITCH - 6
        start, end, middle = centres[source], centres[point], (top + bottom) // 2
        curves.append(f"{start} {top}C{start} {middle} {end} {middle} {end} {bottom}")
    return "M" + "L".join(curves)
