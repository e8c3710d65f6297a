"""Places that have taken over from those that an anchor follows: a new override, or another import."""

from contextlib import suppress

from stoat_client.anchors.named_uses import named_uses
from stoat_client.anchors.origins import Anchor
from stoat_client.anchors.trees import CommitTree, Tree
from stoat_client.anchors.versions import Versions, is_about_version, is_key
from stoat_client.fingerprints import Baseline, Target, Unanchorable
from stoat_client.fingerprints.formats import has_symbols
from stoat_client.fingerprints.quotations import holds
from stoat_common.anchors.digests import compare


def find_rivals(anchor: Anchor, tree: Tree, place: Target) -> tuple[list[Target], set[str]]:
    """For an anchor that is intact at `place`. Also returns the paths that the answer depends on."""
    baseline = anchor.baseline
    with suppress(Unanchorable):
        could_be_overridden = baseline.follows or place.path.endswith("package.json")
        if could_be_overridden and is_key(place) and is_about_version(baseline.condition):
            versions = Versions(tree)
            return _new_versions(anchor, versions, place), versions.tried
        if baseline.follows and has_symbols(place.path):
            return _other_definitions(baseline, tree, place)
    return [], set()


def _new_versions(anchor: Anchor, versions: Versions, place: Target) -> list[Target]:
    baseline, history = anchor.baseline, versions.tree.history
    new = _unfollowed(baseline, versions, place)
    if new and history.has(anchor.commit):  # an older client followed fewer places
        with suppress(Unanchorable):
            new -= _unfollowed(baseline, Versions(CommitTree(history, anchor.commit)), baseline.target)
    return sorted(new)


def _unfollowed(baseline: Baseline, versions: Versions, place: Target) -> set[Target]:
    """The places that set the pin's version, but not those where its condition holds."""
    source = versions.tree.read(place.path)
    found = versions.places(source, source.part(place.selector)) if source else []
    setters = {
        Target(file.path, part.name)
        for file, part in found
        if not (baseline.condition and holds(baseline.condition, file, part, baseline.outside))
    }
    return setters - {used.target for used in baseline.follows}


def _other_definitions(baseline: Baseline, tree: Tree, place: Target) -> tuple[list[Target], set[str]]:
    """What the name of an imported use now stands for, if that is other code."""
    imported = [used for used in baseline.follows if used.path != baseline.path]
    source = tree.read(place.path)
    if not (imported and source) or source.fingerprint == baseline.file:
        return [], set()
    names = " ".join(f"`{used.name.rpartition('.')[2]}`" for used in imported)
    user = Baseline(place.path, place.selector, source.part(place.selector).name, "", "")
    now = named_uses(tree, source, user, names)
    rivals = []
    for used in imported:
        meant = {Target(file.path, part.name): part for file, part in now if part.name == used.name}
        if used.target not in meant:
            rivals += [
                at for at, part in meant.items() if compare(used.fingerprint, part.fingerprint) == "different"
            ]
    return rivals, {file.path for file, _ in now}
