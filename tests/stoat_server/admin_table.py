"""Who may use each route of the administration API. `test_page_access` walks them all."""

from accounts.actions.invitations import invite
from accounts.actions.repositories import add_alias
from accounts.actions.teams import add_member
from accounts.authentication import person_principal
from accounts.models import Role
from plans.observers.catalog import CODE_HOSTS
from stoat_server.administration.maintenance import request_rebuild
from tests.stoat_server.page_table import Page, a_destination, own_token
from tests.support.teams import API


def a_member(world):
    email = world.team.email(world.name())
    return {"email": add_member(world.team.operator, email, Role.VIEWER).person.email}


def an_invitation(world):
    owner = person_principal(world.team.member("owner").person, world.team.slug)
    return {"email": invite(owner, world.team.email(world.name()), Role.VIEWER)[0].email}


def an_alias(world):
    add_alias(world.team.operator, API, alias := f"example.com/acme/{world.name()}")
    return {"alias": alias}


def a_job(world):
    return {"job_id": request_rebuild(world.team.operator).id}


_TEAM = "api/admin/teams/<slug:team>/"

ADMIN_ROUTES = {
    _TEAM: Page("viewer", patch="owner"),
    _TEAM + "members/": Page("viewer"),
    _TEAM + "members/<path:email>/": Page(patch="admin", delete="admin", path=a_member),
    _TEAM + "invitations/": Page("admin", "admin"),
    _TEAM + "invitations/<path:email>/": Page(delete="admin", path=an_invitation),
    _TEAM + "tokens/": Page("viewer", "viewer"),
    _TEAM + "tokens/<uuid:token_id>/": Page("viewer", patch="viewer", delete="viewer", path=own_token),
    _TEAM + "tokens/<uuid:token_id>/rotate/": Page(post="viewer", path=own_token),
    _TEAM + "repositories/": Page("viewer"),
    _TEAM + "repositories/fold/": Page(post="admin"),
    _TEAM + "repositories/rename/": Page(post="admin"),
    _TEAM + "repositories/reset-view/": Page(post="admin"),
    _TEAM + "aliases/": Page(post="admin"),
    _TEAM + "aliases/<path:alias>/": Page(delete="admin", path=an_alias),
    **{f"{_TEAM}{host.name}/": Page("admin", put="admin", delete="admin") for host in CODE_HOSTS},
    _TEAM + "queries/": Page("admin", put="admin"),
    _TEAM + "destinations/": Page("admin", "admin"),
    _TEAM + "destinations/<uuid:destination_id>/": Page(
        "admin", patch="admin", delete="admin", path=a_destination
    ),
    _TEAM + "destinations/<uuid:destination_id>/test/": Page(post="admin", path=a_destination),
    _TEAM + "audit/": Page("admin"),
    _TEAM + "recovery/": Page("admin", "admin"),
    _TEAM + "redactions/": Page(post="admin"),
    _TEAM + "redactions/preview/": Page(post="admin"),
    _TEAM + "jobs/": Page("admin"),
    _TEAM + "jobs/<uuid:job_id>/": Page("admin", path=a_job),
}
