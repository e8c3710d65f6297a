"""Replacing a memory with a new one."""

from memories.actions import links, record
from memories.models import Memory
from memories.queries import access_memory_to_change
from memories.schemas import RecordArguments
from memories.supersession import find_supersessions
from streams.refusals import Conflict, Invalid
from streams.tenancy.principal import Principal


def supersede(principal: Principal, slug: str, arguments: RecordArguments) -> Memory:
    """Records the successor and links it. Sent again, it finds both done."""
    old = access_memory_to_change(principal, slug)
    if (arguments.title, arguments.body.strip()) == (old.title, old.body.strip()):
        raise Invalid("says the same as the memory that it would replace.", field="body")
    if old.owner and arguments.scope != "personal":
        raise Invalid(
            "must be personal, like the memory that it replaces. Refile it afterwards.", field="scope"
        )
    successors = find_supersessions(principal, [old.id]).nearest_slugs(old.id)
    new, _ = record.record(principal, arguments)
    if successors and new.slug not in successors:
        raise Conflict(f"'{slug}' is already superseded by '{successors[0]}'. Edit or supersede that one.")
    return links.link(principal, new.slug, "supersedes", slug)
