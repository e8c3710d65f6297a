"""Anchoring and judging on files given as text."""

import json

from stoat_client.fingerprints import Baseline, Source, judge, parse_target, take_baseline
from stoat_common.anchors.conditions import parse_anchor, path_of


def source(path, content):
    return Source(path, content.encode() if isinstance(content, str) else content)


def sources(files):
    return {path: source(path, content) for path, content in files.items()}


def baseline_of(anchor, files):
    """As another client gets it: through JSON."""
    (target, condition), repository = parse_anchor(anchor), sources(files)
    baseline = take_baseline(target, repository[target.path], repository.values(), condition)
    return Baseline.from_json(json.loads(json.dumps(baseline.to_json())))


def finding_after(anchor, old_files, new_files, **hints):
    baseline, now = baseline_of(anchor, old_files), sources(new_files)
    return judge(baseline, now.get(baseline.path), now.values(), **hints)


def edit(anchor, old, new):
    """The finding after the anchored file's text changes."""
    path = path_of(anchor)
    return finding_after(anchor, {path: old}, {path: new})


def state_of_code(anchor, template, old, new):
    """The state after the code at the template's `…` changes. Both must parse, or only text is compared."""
    versions = [template.replace("…", code) for code in (old, new)]
    assert not any(source(parse_target(anchor).path, version).outline.damaged for version in versions)
    return edit(anchor, *versions).state


def pairs(table):
    """Rows of `old ⟶ new`, in which ⏎ is a line break."""
    rows = (row.strip().replace("⏎", "\n") for row in table.strip().splitlines())
    return [tuple(side.strip(" ") for side in row.split("⟶")) for row in rows]


def names(path, text):
    return list(source(path, text).outline.names())
