"""Readable names for memories, unique among a team's shared ones and each person's own."""

import re
from itertools import count

from django.utils.text import slugify

from memories.models import Memory
from streams.tenancy import lock

MAX_LENGTH = 80
_MADE_LENGTH = 60


def slug_from(title: str) -> str:
    spaced = re.sub(r"[\W_]+", " ", re.sub("['’]", "", title))
    words = slugify(spaced) or slugify(spaced, allow_unicode=True)
    if len(words) > _MADE_LENGTH:
        words = words[: _MADE_LENGTH + 1].rsplit("-", 1)[0][:_MADE_LENGTH]
    return words or "memory"


def reserve(slug: str) -> None:
    """Keeps other writers from taking `slug`, or a numbered form of it, until the transaction ends."""
    lock("slug " + re.sub(r"(-\d+)+$", "", slug))


def set_aside(memory: Memory) -> str:
    """The slug that a personal memory takes when a shared one needs its own."""
    return f"{memory.slug[:_MADE_LENGTH].rstrip('-')}-personal-{memory.id.hex[:8]}"


def numbered(slug: str, owner: int) -> str:
    """The first numbered form of a reserved `slug` that no shared memory has, and none of `owner`'s."""
    # A range and not a prefix match, which row-level security would keep from using the index.
    forms = Memory.objects.filter(slug__gte=f"{slug}-0", slug__lt=f"{slug}-:", owner__in=(0, owner))
    taken = set(forms.values_list("slug", flat=True))
    return next(candidate for number in count(2) if (candidate := f"{slug}-{number}") not in taken)
