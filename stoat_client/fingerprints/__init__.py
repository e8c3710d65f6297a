"""Fingerprints of anchored files and their parts: bytes and paths in, hashes out. No git, disk or network.

    target = parse_target("./src/app.py#Flask.run")       # Target("src/app.py", "Flask.run")
    source = Source("src/app.py", data)                   # parsed on first use, once: keep it to cache

Anchoring, on a client that has the files:

    baseline = take_baseline(target, source, others)      # raises Unanchorable, with the nearest names
    baseline.to_json(), Baseline.from_json(stored)        # paths, names, hashes and small numbers only

`others` are the repository's other files, searched for twins (parts with the same content) and namesakes
(parts with the same name).

Judging, in any checkout or commit:

    result = judge(baseline, source_or_none, candidates, renamed_to=..., before=...)
    result.state                                         # valid, moved, changed, missing or unverified
    result.moved_to, result.reason, result.changed_uses
    result.part                                          # what is there now: fingerprint and line spans

`candidates` are the files that the part may have moved to. They are read only if it is gone from its place,
so pass a generator. `could_hold(target, path)` and `search_word(target)` narrow `others` and `candidates`
before any file is read.

Showing a diff: `source.excerpt(result.part)` is the part's text. Old code is the `result.part` of an old
file that `judge` calls valid or moved.

Comparing without files, as the server does: `compare(a, b)` on two fingerprints, which are short strings.

Importing this package loads no parser.
"""

from stoat_client.fingerprints.baselines import could_hold, search_word, take_baseline
from stoat_client.fingerprints.judging import judge
from stoat_client.fingerprints.parts import AnchorResult, Part, Unanchorable
from stoat_client.fingerprints.sources import Source
from stoat_common.anchors.digests import compare
from stoat_common.anchors.records import Baseline
from stoat_common.anchors.states import State
from stoat_common.anchors.targets import InvalidTarget, Target, parse_target

__all__ = [
    "AnchorResult",
    "Baseline",
    "InvalidTarget",
    "Part",
    "Source",
    "State",
    "Target",
    "Unanchorable",
    "compare",
    "could_hold",
    "judge",
    "parse_target",
    "search_word",
    "take_baseline",
]
