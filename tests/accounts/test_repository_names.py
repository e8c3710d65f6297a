import pytest

from accounts.actions.repositories import add_alias
from streams.refusals import Conflict, Invalid
from tests.support.teams import API, WEB


def filed_in(agent, spelling):
    return agent.get(agent.record(f"Note {len(agent.events())}", repository=spelling))["repository"]


def test_every_spelling_of_one_remote_is_one_repository_and_no_credential_is_kept(owner):
    spellings = ["git@github.com:Acme/API.git", "https://user:hunter2@GitHub.com/acme/api/", API, "acme/api"]

    assert {filed_in(owner, spelling) for spelling in spellings} == {API}
    assert "hunter2" not in str(owner.events())


def test_one_name_under_two_owners_is_two_repositories(owner):
    assert [filed_in(owner, name) for name in ("acme/api", "other/api")] == ["acme/api", "other/api"]


def test_a_project_in_a_subgroup_is_found_without_its_host_but_a_mirror_is_not_its_original(owner):
    project, mirror = "gitlab.com/acme/apps/api", f"gitlab.com/{API}"
    spellings = [project, "acme/apps/api", "apps/api", mirror, API]

    assert [filed_in(owner, name) for name in spellings] == [project, project, "apps/api", mirror, API]


def test_a_short_name_that_fits_two_hosts_is_refused_with_both(owner):
    for name in (API, "gitlab.com/acme/api"):
        filed_in(owner, name)

    problem = owner.refusal("record_memory", title="x", body="x", kind="todo", repository="acme/api")

    assert f"{API} or gitlab.com/acme/api" in problem["detail"]


def test_a_repository_first_named_without_its_host_takes_the_first_host_it_meets(team, owner):
    limited = team.agent(repositories=["acme/api"])

    assert filed_in(limited, "git@github.com:acme/api.git") == "acme/api"
    assert filed_in(owner, "gitlab.com/acme/api") == "gitlab.com/acme/api"
    assert filed_in(owner, API) == "acme/api"


def test_an_alias_means_its_repository_and_no_other(team, owner):
    add_alias(team.operator, API, "git@github-work:acme/api.git")

    assert filed_in(owner, "git@github-work:acme/api") == API
    with pytest.raises(Conflict):
        add_alias(team.operator, WEB, "github-work/acme/api")


def test_an_alias_has_spaces_only_behind_a_host(team, owner):
    add_alias(team.operator, API, "https://dev.azure.com/acme/My%20Project/_git/api")
    assert filed_in(owner, "dev.azure.com/acme/my project/api") == API
    for words in ("not a repo", "this/or that", "see the wiki/acme/api", "what,ever"):
        with pytest.raises(Invalid, match="remote URL"):
            add_alias(team.operator, API, words)


def test_words_register_no_repository_but_any_remote_does(owner):
    for words in ("not a repo", "see the wiki/acme/api"):
        problem = owner.refusal("record_memory", title="x", body="x", kind="todo", repository=words)
        assert (problem["status"], problem["field"]) == (422, "repository")
    assert [filed_in(owner, name) for name in ("git@nas:my app", "acme/c++")] == ["nas/my app", "acme/c++"]


def test_a_team_at_its_limit_of_names_gets_no_more_and_keeps_writing(team, owner, monkeypatch):
    monkeypatch.setattr("accounts.actions.repositories.MAX_NAMES", 1)
    filed_in(owner, API)

    problem = owner.refusal("record_memory", title="x", body="x", kind="todo", repository=WEB)

    assert (problem["status"], problem["field"]) == (409, "repository")
    with pytest.raises(Conflict, match="at most 1 repositories"):
        add_alias(team.operator, API, WEB)
    assert filed_in(owner, API) == API
