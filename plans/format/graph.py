"""The order of a plan's nodes, and which depend on which."""

from collections.abc import Sequence
from graphlib import TopologicalSorter

from plans.kinds import NodeSpec


def in_order(nodes: Sequence[NodeSpec]) -> list[NodeSpec]:
    """Each node after those that it needs, and otherwise as written. Raises `graphlib.CycleError`."""
    by_id = {node.id: node for node in nodes}
    depth: dict[str, int] = {}
    for key in TopologicalSorter({node.id: node.needs for node in nodes}).static_order():
        depth[key] = 1 + max((depth[need] for need in by_id[key].needs), default=0)
    ordered: dict[str, NodeSpec] = {}
    postponed = []
    for node in nodes:
        if all(need in ordered for need in node.needs):
            ordered[node.id] = node
        else:
            postponed.append(node)
    return [*ordered.values(), *sorted(postponed, key=lambda node: depth[node.id])]


class Ancestry:
    """Whether one node needs another, directly or through others."""

    def __init__(self, nodes: Sequence[NodeSpec]) -> None:
        # As bit sets, so that a dense plan costs one operation for each of its edges.
        self._bit = {node.id: 1 << index for index, node in enumerate(nodes)}
        self._ancestors: dict[str, int] = {}
        for node in in_order(nodes):
            self._ancestors[node.id] = 0
            for need in node.needs:
                self._ancestors[node.id] |= self._bit[need] | self._ancestors[need]

    def needs(self, later: str, earlier: str) -> bool:
        return bool(self._ancestors[later] & self._bit[earlier])
