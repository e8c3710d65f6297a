from accounts.events import AliasAdded, AliasRemoved, RepositoryFolded, RepositoryRegistered
from accounts.models import RepositoryName
from stoat_common.remotes import without_host
from streams.log.payloads import projection
from streams.models import Event


@projection
def add_name(event: Event, fact: RepositoryRegistered | AliasAdded) -> None:
    name = fact.alias if isinstance(fact, AliasAdded) else fact.repository
    RepositoryName.objects.create(
        team_id=event.team_id, name=name, path=without_host(name), repository=fact.repository
    )


@projection
def remove_name(event: Event, fact: AliasRemoved) -> None:
    RepositoryName.objects.filter(name=fact.alias).delete()


@projection
def fold_names(event: Event, fact: RepositoryFolded) -> None:
    RepositoryName.objects.filter(repository=fact.folded).update(repository=fact.repository)
