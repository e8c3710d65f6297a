from typing import Any

from django.db.models import F, Func, JSONField, QuerySet, Value

from accounts.events import (
    AliasAdded,
    AliasRemoved,
    MemberAddressChanged,
    RepositoryFolded,
    RepositoryRegistered,
)
from accounts.models import RepositoryName
from stoat_common.remotes import without_host
from streams.log.payloads import projection
from streams.models import Event


@projection
def add_name(event: Event, payload: RepositoryRegistered | AliasAdded) -> None:
    name = payload.alias if isinstance(payload, AliasAdded) else payload.repository
    RepositoryName.objects.create(
        team_id=event.team_id, name=name, path=without_host(name), repository=payload.repository
    )


@projection
def remove_name(event: Event, payload: AliasRemoved) -> None:
    RepositoryName.objects.filter(name=payload.alias).delete()


@projection
def fold_names(event: Event, payload: RepositoryFolded) -> None:
    RepositoryName.objects.filter(repository=payload.folded).update(repository=payload.repository)


def rename_person(rows: QuerySet[Any], field: str, change: MemberAddressChanged) -> None:
    """For other apps' projections: gives the new address to the actors that `field` holds."""
    new = Func(F(field), Value(["person"]), Value(change.email, JSONField()), function="jsonb_set")
    rows.filter(**{f"{field}__contains": {"person": change.old}}).update(**{field: new})
