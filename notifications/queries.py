from uuid import UUID

from django.db.models import QuerySet

from notifications.models import Destination
from streams.refusals import NotFound
from streams.tenancy.principal import Access, Principal


def destinations(principal: Principal) -> QuerySet[Destination]:
    principal.require(Access.ADMIN)
    return Destination.objects.order_by("name")


def access_destination(principal: Principal, destination_id: UUID, *, lock: bool = False) -> Destination:
    found = destinations(principal).filter(id=destination_id)
    if destination := (found.select_for_update() if lock else found).first():
        return destination
    raise NotFound("There is no such destination. It may have been removed.")
