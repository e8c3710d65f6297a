from datetime import timedelta

from django.utils import timezone

from accounts.actions.teams import add_member, change_role
from accounts.models import Role
from tests.support.commands import printed
from tests.support.teams import API


def test_entries_say_what_changed_and_are_filtered_by_person_kind_and_day(team, sign_in):
    owner, agent, api = sign_in(), team.agent(name="ci"), f"/api/admin/teams/{team.slug}/"
    limits = {"access": "read", "repositories": [API], "expires_at": "2999-01-01T00:00:00Z"}
    owner.patch(f"{api}tokens/{agent.principal.actor.token}/", limits, "application/json")
    change_role(team.operator, agent.email, Role.VIEWER)
    printed("setemail", agent.email, team.email("new"))
    today = timezone.localdate()

    def found(**filters):
        entries = owner.get(f"{api}audit/", filters).json()["entries"]
        page = owner.get(f"/t/{team.slug}/settings/audit/", filters).context["page"]
        assert [entry.position for entry in page.entries] == [entry["position"] for entry in entries]
        return [(entry["type"], [tuple(change.values()) for change in entry["changes"]]) for entry in entries]

    assert found(person=team.email("new").upper()) == [
        ("MemberAddressChanged", [("email", agent.email, team.email("new"))]),
        ("MemberRoleChanged", [("role", "member", "viewer")]),
        ("TokenCreated", [("repositories", None, "all"), ("expires_at", None, "never")]),
        ("MemberAdded", []),
    ]
    assert found(person=team.email("owner"), kind="TokenLimited", day=today)[0][1] == [
        ("access", "write", "read"),
        ("repositories", "all", API),
        ("expires_at", "never", "2999-01-01 00:00 UTC"),
    ]
    assert found(day=today - timedelta(days=1)) == found(kind="MemberRemoved") == []
    assert "<del>member</del> → viewer" in owner.get(f"/t/{team.slug}/settings/audit/").text
    for bad in {"kind": "Nonsense"}, {"day": "yesterday"}, {"person": "a\0"}:
        assert owner.get(f"{api}audit/", bad).status_code == 422


def test_older_pages_keep_the_filter(team, sign_in):
    for number in range(50):
        add_member(team.operator, team.email(f"m{number}"), Role.VIEWER)

    assert (
        "?kind=MemberAdded&amp;before="
        in sign_in().get(f"/t/{team.slug}/settings/audit/?kind=MemberAdded").text
    )
