import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.actions.teams import add_member
from accounts.models import Invitation, Membership, Person, Role, Token


def roles(team):
    return dict(Membership.objects.filter(team_id=team.id).values_list("person__email", "role"))


def send(person, team, action, **given):
    return person.post(f"/t/{team.slug}/settings/members/{action}/", given, follow=True)


def test_a_role_from_an_old_page_replaces_no_change_that_it_did_not_show(team, sign_in):
    owner, admin, email = sign_in(), sign_in("admin"), team.member("member").person.email
    seen = admin.get(f"/t/{team.slug}/settings/members/").wsgi_request.position
    send(owner, team, "role", email=email, role="viewer", position=seen)

    refused = send(admin, team, "role", email=email, role="admin", position=seen)

    assert f"{team.email('owner')} changed this meanwhile (role: viewer)" in refused.text
    assert roles(team)[email] == "viewer"
    send(admin, team, "role", email=email, role="admin", position=refused.wsgi_request.position)
    assert roles(team)[email] == "admin"


def test_the_last_owner_can_neither_leave_nor_step_down(team, sign_in):
    owner, email = sign_in(), team.email("owner")

    assert "needs an owner" in send(owner, team, "remove", email=email).text
    assert "needs an owner" in send(owner, team, "role", email=email, role="admin").text

    send(owner, team, "role", email=team.member("member").person.email, role="owner")
    assert "You are in no team" in send(owner, team, "remove", email=email).text
    assert roles(team) == {team.email("member"): "owner"}


@pytest.mark.parametrize(
    ("who", "action", "whom", "role"),
    [
        ("admin", "role", "admin", "owner"),
        ("admin", "role", "owner", "viewer"),
        ("admin", "remove", "owner", ""),
        ("member", "remove", "admin", ""),
    ],
)
def test_no_one_reaches_above_their_own_role(team, sign_in, who, action, whom, role):
    add_member(team.operator, team.email("second"), Role.OWNER)
    person, email = sign_in(who), team.member(whom).person.email
    before = roles(team)

    assert send(person, team, action, email=email, role=role).status_code == 403
    assert roles(team) == before


def test_the_audit_log_says_who_did_what_newest_first_in_pages(team, sign_in):
    owner, url = sign_in(), f"/t/{team.slug}/settings/audit/"
    for number in range(49):
        add_member(team.operator, team.email(f"m{number}"), Role.VIEWER)
    send(owner, team, "role", email=team.email("m0"), role="admin")

    newest = owner.get(url).context["page"]
    oldest = owner.get(url, {"before": newest.before}).context["page"]

    assert (str(newest.entries[0].actor), newest.entries[0].summary) == (
        team.email("owner"),
        f"Made {team.email('m0')} admin",
    )
    assert ([entry.type for entry in oldest.entries], oldest.before) == (["MemberAdded", "TeamCreated"], None)


def test_the_settings_pages_take_as_many_queries_however_much_they_list(team, sign_in):
    owner = sign_in()

    def queries():
        with CaptureQueriesContext(connection) as captured:
            for page in ("members", "tokens", "audit"):
                assert owner.get(f"/t/{team.slug}/settings/{page}/").status_code == 200
        return len(captured)

    def add_rows(role):
        team.agent(role, repositories=[f"github.com/acme/{role}"])
        owner.post(f"/t/{team.slug}/settings/members/", {"email": team.email(f"new-{role}"), "role": role})

    add_rows("owner")  # a paginator skips the query for an empty list
    before = queries()
    for role in ("admin", "member", "viewer"):
        add_rows(role)

    assert queries() == before


def test_long_lists_of_members_invitations_and_tokens_are_paged(team, sign_in):
    owner, sender, url = sign_in(), team.member("owner"), f"/t/{team.slug}/settings/"
    names = [team.email(f"z{number:03}") for number in range(101)]
    people = Person.objects.bulk_create(Person(email=name) for name in names)
    Membership.objects.bulk_create(Membership(team_id=team.id, person=one, role="viewer") for one in people)
    Token.objects.bulk_create(
        Token(team_id=team.id, membership=sender, name=name, digest=name, access="read") for name in names
    )
    offer = {"team_id": team.id, "sender": sender, "mailed": False, "expires_at": timezone.now()}
    Invitation.objects.bulk_create(Invitation(email=f"{name}.org", digest=name, **offer) for name in names)

    assert all(names[-1] not in owner.get(url + page).text for page in ("members/", "tokens/"))
    for page, query in [("members/", "?page=2"), ("members/", "?invited=2"), ("tokens/", "?page=2")]:
        assert f'href="{query}"' in owner.get(url + page).text
        assert names[-1] in owner.get(url + page + query).text
