"""Tells an author when an anchor is much wider than the claim, and offers narrower ones."""

import re
from contextlib import suppress

from stoat_client.anchors.history import FileUnavailable, History
from stoat_client.anchors.mentions import Mentions
from stoat_client.anchors.trees import WorkingTree
from stoat_client.connection import Json
from stoat_client.fingerprints import Baseline, Source, Target, Unanchorable
from stoat_client.git import Checkout

_WIDE, _MAX_OFFERED_LINES = 40, 100  # lines
_MAX_NOTED, _MAX_OFFERED, _MAX_WEIGHED = 2, 3, 300


def advice(checkout: Checkout, baselines: list[Json], text: str) -> str:
    """For a memory that has just been recorded. Empty if no anchor is too wide."""
    if not baselines:
        return ""
    taken, mentions = baselines[-1]["anchors"], Mentions(text)
    notes: list[str] = []
    with History(checkout.root) as history:
        tree = WorkingTree(history)
        for baseline in (Baseline.from_json(anchor["fingerprints"]) for anchor in taken):
            with suppress(FileUnavailable, Unanchorable):
                source = None if baseline.condition or baseline.landmarks else tree.read(baseline.path)
                if source and len(notes) < _MAX_NOTED and (note := _note(baseline, source, mentions)):
                    notes.append(note)
    return " ".join(notes)


def _note(baseline: Baseline, source: Source, mentions: Mentions) -> str:
    spans = source.part(baseline.name).spans
    lines = sum(last - first + 1 for first, last in spans)
    if lines <= _WIDE:
        return ""
    offers = [str(Target(baseline.path, name)) for name in _named_parts(baseline, source, mentions)]
    offers.append(f"{baseline.target} contains <a few words that matter>")
    return (
        f"{baseline.target} has {lines:,} lines, and an edit to any makes this stale. "
        f"If less matters, revise its anchors to {' or '.join(offers)}."
    )


def _named_parts(baseline: Baseline, source: Source, mentions: Mentions) -> list[str]:
    """The parts inside the anchored one whose names, and then code, have most that the memory mentions."""
    scores = {}
    with suppress(Unanchorable):
        inside = re.compile(re.escape(baseline.name) + r"(\.| > )" if baseline.name else "")
        for name in [name for name in source.outline.names() if inside.match(name)][:_MAX_WEIGHED]:
            part = source.outline.find(name)
            text = source.excerpt(part) if part else ""
            own_name = name.rpartition(".")[2]
            in_name = mentions.found_in(f"{own_name} {own_name.replace('_', ' ')}", "")
            found = mentions.found_in(text, source.path)
            if (in_name or found) and text.count("\n") <= _MAX_OFFERED_LINES:
                scores[name] = (-len(in_name), -len(found), len(text))
    return sorted(scores, key=scores.__getitem__)[:_MAX_OFFERED]
