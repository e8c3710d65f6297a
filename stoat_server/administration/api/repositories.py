"""Repositories, and the token with which the server reads GitHub."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers as fields

from accounts.actions.repositories import add_alias, remove_alias
from memories.anchors.team_view import reset_team_view
from plans.actions.github_token import github_settings, remove_github_token, set_github_token
from stoat_server.administration.api.base import AdminView, Given, Shown, endpoint
from stoat_server.administration.repositories import fold_repository, list_repositories
from streams.tenancy.principal import Access, Principal


class TeamView(Shown):
    branch = fields.CharField(allow_blank=True)
    commit = fields.CharField(allow_blank=True)
    reported_at = fields.DateTimeField()
    disputed = fields.BooleanField(source="disputed_by")


class Repository(Shown):
    name = fields.CharField()
    aliases = fields.ListField(child=fields.CharField())
    memories = fields.IntegerField()
    team_view = TeamView(allow_null=True)


class Folded(Shown):
    memories_moved = fields.IntegerField()


class GitHub(Shown):
    api_url = fields.CharField(help_text="The operator's setting, or `none`.")
    has_token = fields.BooleanField()
    set_by = fields.CharField(allow_null=True)
    set_at = fields.DateTimeField(allow_null=True)


class NewAlias(Given):
    repository = fields.CharField()
    alias = fields.CharField()


class Fold(Given):
    repository = fields.CharField(help_text="The one that was registered by accident.")
    into = fields.CharField()


class Reset(Given):
    repository = fields.CharField()
    branch = fields.CharField(
        default="", allow_blank=True, max_length=255, help_text="If left out, the next report names it."
    )
    remote = fields.CharField(
        default="", allow_blank=True, help_text="Another remote whose clones may move it."
    )


class GitHubToken(Given):
    token = fields.CharField()


@extend_schema(tags=["repositories"])
class Repositories(AdminView):
    @endpoint("list_repositories", Access.READ, gives=Repository(many=True))
    def get(self, principal: Principal) -> Any:
        return list_repositories(principal)


@extend_schema(tags=["repositories"])
class Aliases(AdminView):
    @endpoint("add_alias", Access.ADMIN, takes=NewAlias)
    def post(self, principal: Principal, repository: str, alias: str) -> None:
        """Makes another remote, such as a new name or an SSH host alias, mean the repository."""
        add_alias(principal, repository, alias)


@extend_schema(tags=["repositories"])
class OneAlias(AdminView):
    @endpoint("remove_alias", Access.ADMIN)
    def delete(self, principal: Principal, alias: str) -> None:
        remove_alias(principal, alias)


@extend_schema(tags=["repositories"])
class Folding(AdminView):
    @endpoint("fold_repository", Access.ADMIN, takes=Fold, gives=Folded(), alone=True)
    def post(self, principal: Principal, repository: str, into: str) -> Any:
        """Moves its memories, anchors, plan nodes and token limits, and keeps its name as an alias."""
        return {"memories_moved": fold_repository(principal, repository, into)}


@extend_schema(tags=["repositories"])
class ViewReset(AdminView):
    @endpoint("reset_team_view", Access.ADMIN, takes=Reset)
    def post(self, principal: Principal, repository: str, branch: str, remote: str) -> None:
        """Forgets the default branch's tip, so that the next sync reports it afresh."""
        reset_team_view(principal, repository, branch, remote)


@extend_schema(tags=["github"])
class GitHubSettings(AdminView):
    @endpoint("get_github", Access.ADMIN, gives=GitHub())
    def get(self, principal: Principal) -> Any:
        return github_settings(principal)

    @endpoint("set_github_token", Access.ADMIN, takes=GitHubToken, gives=GitHub())
    def put(self, principal: Principal, token: str) -> Any:
        """It is stored encrypted and never shown again."""
        set_github_token(principal, token)
        return github_settings(principal)

    @endpoint("remove_github_token", Access.ADMIN)
    def delete(self, principal: Principal) -> None:
        remove_github_token(principal)
