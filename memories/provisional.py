"""A memory that was imported from a commit is provisional until someone stands behind it.

Recall finds it, but nobody is briefed on it or asked to keep it up, and its drift is not announced.
"""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q

from memories.anchors.models import Anchor
from memories.models import Memory
from stoat_common.commits import COMMIT_TAG


def update_provisional(memory_id: UUID) -> None:
    """Confirming it, vouching for it, rewording it and anchoring it anew all count."""
    later_baseline = Anchor.objects.filter(memory_id=OuterRef("id"), version__gt=1, is_pending=False)
    untouched = Q(vouched_by=[], revised_by__isnull=True, anchored=True) & ~Exists(later_baseline)
    from_commit = Q(tags__contains=[COMMIT_TAG], author__has_key="imported")
    Memory.objects.filter(from_commit | Q(provisional=True), id=memory_id).update(
        provisional=from_commit & untouched
    )
