from accounts.events import RepositoryFolded
from notifications.models import Destination
from streams.log.payloads import projection
from streams.models import Event


@projection
def folded(event: Event, payload: RepositoryFolded) -> None:
    """Destinations outlive a rebuild, and a name may have been reused since, so a replay must skip them."""
    behind = Destination.objects.filter(repositories_as_of__lt=event.at)
    for destination in behind.filter(repositories__contains=[payload.folded]):
        names = sorted({*destination.repositories, payload.repository} - {payload.folded})
        behind.filter(id=destination.id).update(repositories=names, repositories_as_of=event.at)
