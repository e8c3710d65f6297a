"""Memories on a random sample of a repository's functions."""

import random
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from benchmarks.large_repository.clone import Clone
from stoat_client.connection import Json
from stoat_client.fingerprints import Source, Target, Unanchorable, search_word, take_baseline

ANCHORS_PER_MEMORY = 5
_COMMON = 30  # definitions of one name. Hashing all of their twins would take most of the run.


def sample_anchors(clone: Clone, pattern: str, count: int) -> list[Json]:
    """In random order, as `stoat record` would hash them, but reading the repository only once."""
    paths = clone.git("ls-files", "-z", pattern).split("\0")[:-1]
    sources = [Source(path, (clone.place.folder / path).read_bytes()) for path in paths]
    functions, defining = [], defaultdict(list)
    for source in sources:
        try:
            outline = source.outline
        except Unanchorable:
            continue
        for name in outline.names():
            target = Target(source.path, name)
            defining[search_word(target)].append(source)
            if outline.is_usable(name) and name.rpartition(".")[2].islower():
                functions.append((target, source))
    chosen = random.Random(0).sample(functions, count)
    baselines = {
        target: take_baseline(target, source, dict.fromkeys(defining[search_word(target)][:_COMMON]))
        for target, source in sorted(chosen, key=lambda pair: pair[0])
    }
    return [
        {"target": str(target), "fingerprints": baselines[target].to_json(), "committed": True}
        for target, _ in chosen
    ]


def record(clone: Clone, anchors: list[Json]) -> None:
    """Each memory is on functions that are near each other, and names them."""
    ordered = sorted(anchors, key=lambda anchor: anchor["target"])

    def record_one(first: int) -> None:
        own = ordered[first : first + ANCHORS_PER_MEMORY]
        targets = [anchor["target"] for anchor in own]
        names = [target.partition("#")[2] for target in targets]
        baseline = {"repository": clone.repository, "commit": clone.old, "branch": "main", "anchors": own}
        memory = {
            "slug": clone.slug(first // ANCHORS_PER_MEMORY),
            "title": f"{names[0]} must not allocate"[-200:],
            "body": f"These run for each node, so keep them cheap: `{'`, `'.join(names)}`.",
            "kind": "gotcha",
        }
        anchoring = {"repository": clone.repository, "anchors": targets, "baselines": [baseline]}
        clone.place.server.call("record_memory", memory | anchoring)

    record_one(0)  # which registers the repository
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(record_one, range(ANCHORS_PER_MEMORY, len(ordered), ANCHORS_PER_MEMORY)))
