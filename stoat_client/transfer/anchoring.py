"""Anchors imported text to where it stands, and to the symbols and pins that it names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from stoat_client.anchors.baselines import as_arguments, hash_claims
from stoat_client.anchors.default_branch import default_tip
from stoat_client.anchors.history import FileUnavailable, History
from stoat_client.anchors.naming import MAX_NAMED, named_targets
from stoat_client.anchors.trees import WorkingTree
from stoat_client.connection import Json
from stoat_client.fingerprints import InvalidTarget, Target, Unanchorable, parse_target
from stoat_client.fingerprints.documents.pins import WithPins
from stoat_client.git import Checkout
from stoat_client.transfer.drafts import Draft, Item, Skipped
from stoat_common.anchors.conditions import Claim

_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|pyproject\.toml|Cargo\.toml|go\.mod|Directory\.Packages\.props|[^/]+\.csproj)$"
)
_MAX_MANIFESTS = 200
# A package's name may be an ordinary word, so it counts only as code, or before a version.
_PACKAGE = re.compile(
    r"`([\w@][\w./-]*)`|(?<![\w./@-])([\w@][\w./-]*+)(?: (?:to|at|version))?[ @=<>~^]{1,4}v?\d"
)


def anchored(items: Iterable[Item], checkout: Checkout) -> Iterator[Item]:
    with History(checkout.root, checkout.remote) as history:
        anchorer = _Anchorer(checkout, history)
        for item in items:
            yield anchorer.anchor(item) if isinstance(item, Draft) and item.places else item


class _Anchorer:
    def __init__(self, checkout: Checkout, history: History) -> None:
        self._checkout, self._tree, self._tip = checkout, WorkingTree(history), default_tip(history)
        self._named: dict[Target, Json] = {}  # many sections name the same code

    def anchor(self, draft: Draft) -> Item:
        arguments = draft.first["arguments"]
        try:
            taken = [self._hash_first(spellings) for spellings in draft.places]
        except (InvalidTarget, Unanchorable) as problem:
            return Skipped(draft.source, str(problem))
        text = f"{arguments['title']}\n{arguments['body']}"
        symbols = [target for target in named_targets(self._tree, text) if target.selector]
        for target in [*symbols, *self._named_pins(text)][:MAX_NAMED]:
            with suppress(InvalidTarget, Unanchorable):
                if target not in self._named:
                    self._named[target] = self._hash(str(target))
                taken.append(self._named[target])
        distinct = {anchor["target"]: anchor for anchor in taken}
        arguments |= as_arguments(self._checkout, self._tree, list(distinct.values()))
        return draft

    def _hash_first(self, spellings: list[str]) -> Json:
        for spelling in spellings[:-1]:
            with suppress(InvalidTarget, Unanchorable):
                return self._hash(spelling)
        return self._hash(spellings[-1])

    def _hash(self, spelling: str) -> Json:
        claim = Claim(parse_target(spelling))
        return hash_claims(self._tree, [claim], self._tip)[claim]

    def _named_pins(self, text: str) -> list[Target]:
        """Those that only one manifest has."""
        names = dict.fromkeys((quoted or versioned).lower() for quoted, versioned in _PACKAGE.findall(text))
        return [self._pins[name][0] for name in names if len(self._pins.get(name, [])) == 1]

    @cached_property
    def _pins(self) -> dict[str, list[Target]]:
        pins = defaultdict(list)
        for path in sorted(filter(_MANIFEST.search, self._tree.paths()), key=len)[:_MAX_MANIFESTS]:
            with suppress(FileUnavailable, Unanchorable):
                source = self._tree.read(path)
                if source and isinstance(source.outline, WithPins):
                    for package in source.outline.packages():
                        pins[package.lower()].append(Target(path, package))
        return pins
