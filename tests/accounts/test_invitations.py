import pytest
from django.utils import timezone

from accounts.actions.invitations import invite, withdraw_invitation
from accounts.actions.links import sign_in_link
from accounts.actions.teams import add_member, change_role, remove_member
from accounts.authentication import person_principal
from accounts.models import Invitation, Membership, Role
from streams.refusals import Conflict, Forbidden, Invalid
from tests.support.visitors import OTHER_PASSWORD, PASSWORD, Visitor, link_in, with_password


def acting(team, role="admin"):
    return person_principal(team.member(role).person, team.slug)


def copied_link(team, email, role=Role.MEMBER):
    return invite(acting(team), email, role, by_mail=False)[1]


def test_without_mail_an_invitation_is_a_link_that_works_once(team, sign_in):
    email, newcomer = team.email("newcomer"), Visitor()
    page = sign_in("admin").post(
        f"/t/{team.slug}/settings/members/", {"email": email.upper(), "role": "viewer"}
    )
    link = link_in(page.text)
    Visitor().open_link(link)  # a mail scanner

    assert newcomer.join(link, password=PASSWORD).url == f"/t/{team.slug}/"

    assert (newcomer.email, newcomer.opens(team)) == (email, True)
    assert Membership.objects.get(person__email=email).role == "viewer"
    assert Visitor().join(link, password=OTHER_PASSWORD).status_code == 404


def test_with_mail_the_link_goes_to_the_invitee_alone(team, sign_in, inbox):
    email, newcomer = team.email("newcomer"), Visitor()

    page = sign_in().post(
        f"/t/{team.slug}/settings/members/", {"email": email, "role": "member"}, follow=True
    )

    assert "#stoat_" not in page.text
    assert inbox[0]["To"] == email
    newcomer.join(link_in(inbox[0].get_content()), password=PASSWORD)
    assert newcomer.opens(team)


def test_when_mail_fails_the_link_is_shown_instead(team, sign_in, inbox, settings):
    settings.EMAIL_USE_TLS = True  # which this mail server does not offer

    page = sign_in().post(f"/t/{team.slug}/settings/members/", {"email": team.email("new"), "role": "member"})

    assert "could not be sent" in page.text
    assert Visitor().join(link_in(page.text), password=PASSWORD).status_code == 302


@pytest.mark.parametrize("has_password", [True, False])
def test_an_invitation_never_signs_anyone_in_as_an_existing_person(team, make_team, has_password):
    person = make_team().member("owner").person
    if has_password:
        with_password(person.memberships.get())
    before, holder = person.password, Visitor()

    answer = holder.join(copied_link(team, person.email), password=OTHER_PASSWORD)

    person.refresh_from_db()
    assert (holder.email, person.password, person.memberships.count()) == (None, before, 1)
    assert answer.url.startswith("/account/login/")


def test_an_existing_person_signs_in_to_accept_and_then_has_two_teams(team, make_team):
    other, visitor = make_team(), Visitor()
    email = with_password(other.member("owner"))
    visitor.sign_in(with_password(team.member("member")))  # someone else's login is in this browser

    page = visitor.open_link(copied_link(team, email)).url
    visitor.post(page)
    assert visitor.email is None
    visitor.sign_in(email)
    visitor.post(page)

    assert (visitor.opens(team), visitor.opens(other)) == (True, True)


def test_an_admin_who_takes_anothers_address_gains_none_of_their_teams(team, make_team):
    email, admin, holder = team.email("taken"), Visitor(), Visitor()
    admin.join(copied_link(team, email), password=PASSWORD)
    other = make_team()
    add_member(other.operator, email, Role.OWNER)

    assert (admin.opens(team), admin.opens(other)) == (True, False)
    link = sign_in_link(email)
    assert "required" in holder.open_link(link, password="").text
    holder.open_link(link, password=OTHER_PASSWORD)

    assert holder.opens(other)
    admin.sign_in(email, PASSWORD)
    assert admin.email is None


ENDINGS = {
    "expired": lambda team, email: Invitation.objects.filter(email=email).update(expires_at=timezone.now()),
    "withdrawn": lambda team, email: withdraw_invitation(team.operator, email),
    "sent again": copied_link,
    "sender removed": lambda team, email: remove_member(team.operator, team.email("admin")),
    "sender demoted": lambda team, email: change_role(team.operator, team.email("admin"), Role.MEMBER),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_invitation_ends_even_for_someone_who_has_opened_it(team, ending):
    email, newcomer = team.email("newcomer"), Visitor()
    page = newcomer.open_link(copied_link(team, email)).url

    ENDINGS[ending](team, email)

    assert newcomer.post(page, {"password": PASSWORD}).status_code == 404
    assert not Membership.objects.filter(person__email=email).exists()


@pytest.mark.parametrize(
    ("sender", "who", "role", "refusal"),
    [
        ("member", "new", Role.VIEWER, Forbidden),
        ("admin", "new", Role.OWNER, Forbidden),
        ("admin", "owner", Role.VIEWER, Conflict),
        ("admin", "two words", Role.VIEWER, Invalid),
        ("admin", "a\nBcc: b", Role.VIEWER, Invalid),
    ],
)
def test_an_invitation_is_refused(team, sender, who, role, refusal):
    with pytest.raises(refusal):
        invite(acting(team, sender), team.email(who), role)


def test_only_a_proved_address_is_offered_its_invitations_without_their_links(team, make_team):
    other, proved, unproved = make_team(), Visitor(), Visitor()
    proved.sign_in(with_password(other.member("owner")))
    unproved.join(copied_link(other, other.email("copied")), password=PASSWORD)
    pages = [
        f"/account/invitation/accept/?id={invite(acting(team), visitor.email, Role.MEMBER)[0].pk}"
        for visitor in (proved, unproved)
    ]

    assert pages[0] in proved.get("/").text
    assert [unproved.post(page).status_code for page in pages] == [404, 404]
    assert [proved.post(pages[0]).url for _ in range(2)] == [f"/t/{team.slug}/"] * 2
    assert (proved.opens(team), unproved.opens(team)) == (True, False)


def test_a_newcomer_with_two_invitations_open_joins_each_team_in_turn(team, make_team):
    teams, newcomer = [team, make_team()], Visitor()
    pages = [newcomer.open_link(copied_link(each, team.email("new"))).url for each in teams]

    joined = [newcomer.post(page, {"password": PASSWORD}).url for page in pages]

    assert joined == [f"/t/{each.slug}/" for each in teams]
    assert all(map(newcomer.opens, teams))
