"""Imported text: what came from a document, and has been neither reworded nor vouched for since.

Unlike a memory from an export, nobody wrote it down for recall. So it gives way to recorded memories.
"""

from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from memories.models import Memory

# On a memory's row. Early imports did not mark documents, but an export always names its author.
IS_IMPORTED_TEXT = """(
    author ? 'imported' AND coalesce(revised_by ? 'imported', true) AND cardinality(vouched_by) = 0
    AND coalesce(
        (author #>> '{imported,document}')::boolean,
        coalesce(author #>> '{imported,person}', author #>> '{imported,agent}') IS NULL
    )
)"""


def imported_text() -> QuerySet[Memory]:
    return Memory.objects.filter(RawSQL(IS_IMPORTED_TEXT, (), output_field=BooleanField()))
