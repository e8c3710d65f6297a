"""Where memories matter: by their `applies_to`, and by the ecosystem that they are about."""

import re
from collections.abc import Callable, Collection
from uuid import UUID

from django.db.models import Q, QuerySet

from memories.anchors.queries import anchored_at
from memories.anchors.schemas import CheckoutName
from memories.models import Memory
from memories.queries import id_array, live_memories
from stoat_common.ecosystems import ECOSYSTEMS, words_for
from stoat_common.patterns import matches, names_folder
from streams.tenancy.principal import Principal

_MAX_PATTERNS = 2000  # sent to a client


def _with_patterns(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    return memories.exclude(applies_to=[])


def whose_patterns(memories: QuerySet[Memory], test: Callable[[list[str]], bool]) -> list[UUID]:
    """Those of `memories` that have an `applies_to` which passes."""
    sharing: dict[tuple[str, ...], list[UUID]] = {}
    for memory_id, patterns in _with_patterns(memories).values_list("id", "applies_to"):
        sharing.setdefault(tuple(patterns), []).append(memory_id)
    return [one for patterns, ids in sharing.items() if test(list(patterns)) for one in ids]


def for_path(
    principal: Principal, places: Q, path: str, repository: str | None, checkout: CheckoutName | None
) -> QuerySet[Memory]:
    """The memories that are anchored in this file or folder, or apply to it."""
    anchored = anchored_at(principal, path, repository, checkout)
    applying = whose_patterns(
        live_memories(principal, places),
        lambda patterns: matches(patterns, path) or names_folder(patterns, path),
    )
    return Memory.objects.filter(id__in=id_array(anchored.union(applying)))


def pattern_lists(memories: QuerySet[Memory]) -> list[list[str]]:
    """Each distinct `applies_to`, by which a client knows the files that are worth a request."""
    distinct = _with_patterns(memories).values_list("applies_to", flat=True).distinct()
    lists = list(distinct.order_by("applies_to")[: _MAX_PATTERNS + 1])
    return lists if sum(map(len, lists)) <= _MAX_PATTERNS else [["*"]]


def about_other_ecosystems(present: Collection[str]) -> Q:
    """Team-wide memories whose title or tags name an absent ecosystem, and that mention no present one."""
    absent = words_for(ECOSYSTEMS.keys() - present)
    if not absent:
        return Q(id__in=[])
    about = Q(scope="global", applies_to=[]) & (Q(title__iregex=_any_word(absent)) | Q(tags__overlap=absent))
    if own := words_for(ECOSYSTEMS.keys() & present):
        mentions = _any_word(own)
        about &= ~(Q(title__iregex=mentions) | Q(tags__overlap=[*own, *present]) | Q(body__iregex=mentions))
    return about


def _any_word(words: list[str]) -> str:
    return rf"(?<![\w.])({'|'.join(map(re.escape, words))})(?!\w)"
