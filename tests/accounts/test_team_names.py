import uuid

import pytest
from django.core.management import CommandError

from tests.support.commands import printed


def new_name():
    return f"team-{uuid.uuid4().hex[:10]}"


def test_a_renamed_team_answers_to_its_old_names_and_nobody_else_can_take_them(
    team, make_team, owner, sign_in
):
    person, script, slug = sign_in(), team.agent("owner", access="admin"), owner.record()
    first, second, third = team.slug, new_name(), new_name()

    person.post(f"/t/{first}/settings/team/", {"slug": second.replace("-", " ").title()})
    renamed = script.request("PATCH", f"/api/admin/teams/{first}/", json={"slug": third}).json()

    assert (renamed["slug"], renamed["former_slugs"]) == (third, [first, second])
    assert owner.call("status")["team"] == third
    assert person.get(f"/t/{first}/memories/{slug}/?a=b").url == f"/t/{third}/memories/{slug}/?a=b"
    person.post(f"/t/{second}/memories/{slug}/vouch/", {"version": 1})  # from a page that was open
    assert owner.get(slug)["vouched_by"] == [owner.email]
    assert "is required" in person.post(f"/t/{second}/settings/tokens/", {"name": ""}).text
    late = person.post(f"/t/{first}/settings/team/", {"slug": new_name(), "position": 1})
    assert f"meanwhile (slug: {third})" in late.text
    other = make_team()
    assert sign_in(of=other).get(f"/t/{first}/").status_code == 404
    for command in ("renameteam", other.slug, first), ("createteam", second, "--owner", owner.email):
        with pytest.raises(CommandError, match="old links"):
            printed(*command)
    assert printed("renameteam", second, first) == f"The team is now {first}.\n"


def test_owners_make_further_teams_only_where_the_operator_allows_it(team, sign_in, settings):
    owner, admin, script = sign_in(), sign_in("admin"), team.agent("owner", access="admin")
    page, api, names = "/account/teams/new/", "/api/admin/teams/", [new_name(), new_name()]
    assert owner.post(page, {"slug": names[0]}).status_code == 403
    assert owner.post(api, {"slug": names[0]}, "application/json").status_code == 403
    assert page not in owner.get("/account/").text

    settings.OWNERS_CREATE_TEAMS = True

    assert admin.post(page, {"slug": names[0]}).status_code == 403
    assert script.request("POST", api, json={"slug": names[0]}).status_code == 403
    assert owner.post(page, {"slug": names[0]}).url == f"/t/{names[0]}/"
    assert "already a team" in owner.post(page, {"slug": names[0]}).text
    assert owner.post(api, {"slug": names[1]}, "application/json").json()["role"] == "owner"
    assert {found["slug"] for found in owner.get(api).json()} == {team.slug, *names}
