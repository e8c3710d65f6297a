"""Operations that span the apps. None is a tool: they serve `stoat` and other programs."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from accounts import queries as accounts
from accounts.actions import repositories
from accounts.models import Team
from memories.anchors.queries import pending_checks, team_views
from memories.schemas import RepositorySpelling
from memories.search.embedder import embedder
from memories.search.embedding import pending_embeddings
from memories.usage.queries import keeps_unanswered
from plans import journal, sessions
from stoat_common import __version__
from stoat_server.api.catalog import tool_list
from stoat_server.api.feed_arguments import FollowArguments
from stoat_server.briefing import Briefing, BriefingArguments, brief
from streams import log
from streams.log.feed import Feed, first_events, read_feed
from streams.operations.arguments import Arguments, Position, WaitSeconds
from streams.operations.registry import Parked, operation
from streams.tasks import worker_is_running
from streams.tenancy.principal import Access, Actor, Principal


class NoArguments(Arguments):
    pass


class Status(BaseModel):
    team: str
    former_teams: list[str] = Field(description="The names that it had before.")
    version: str
    caller: Actor
    access: str
    limited_to: list[str] | None
    position: int = Field(description="Of the team's last event: the cursor that means now.")
    worker: bool = Field(description="Whether the periodic sweep ran in the last half minute.")
    semantic: bool = Field(description="False while recall is on words alone.")
    pending_embeddings: int
    pending_checks: int = Field(description="Checkouts whose last report the worker has not processed yet.")
    keeps_unanswered: bool = Field(description="Whether the team keeps the queries that find nothing.")


@operation("GET", "/status", Access.READ, tool=False)
def status(principal: Principal, arguments: NoArguments) -> Status:
    """Who the caller is, and how far background work is behind."""
    team = Team.objects.get(pk=principal.team_id)
    return Status(
        team=team.slug,
        former_teams=team.former_slugs,
        version=__version__,
        caller=principal.actor,
        access=principal.access.name.lower(),
        limited_to=None if principal.repositories is None else sorted(principal.repositories),
        position=log.head(principal.team_id),
        worker=worker_is_running(),
        semantic=embedder() is not None,
        pending_embeddings=pending_embeddings(principal),
        pending_checks=pending_checks(principal),
        keeps_unanswered=keeps_unanswered(),
    )


class Tools(BaseModel):
    tools: list[dict[str, Any]]


@operation("GET", "/tools", Access.READ, tool=False)
def list_tools(principal: Principal, arguments: NoArguments) -> Tools:
    """The tools, as MCP lists them."""
    return Tools(tools=tool_list())


class RepositoryArguments(Arguments):
    repository: RepositorySpelling


class Repository(BaseModel):
    name: str
    aliases: list[str] = []
    commit: str | None = Field(None, description="Of its default branch, as last reported. Only in lists.")


class Repositories(BaseModel):
    repositories: list[Repository]


@operation("GET", "/repositories", Access.READ, tool=False)
def list_repositories(principal: Principal, arguments: NoArguments) -> Repositories:
    """The team's repositories that the caller may know of."""
    known = accounts.repositories(principal)
    commits = dict(team_views(principal).exclude(commit="").values_list("repository", "commit"))
    return Repositories(
        repositories=[Repository(name=name, aliases=known[name], commit=commits.get(name)) for name in known]
    )


@operation("POST", "/repositories", Access.WRITE, tool=False)
def register_repository(principal: Principal, arguments: RepositoryArguments) -> Repository:
    """Make a repository known to the team. A first write to it does the same."""
    name = repositories.register_repository(principal, arguments.repository)
    return Repository(name=name, aliases=accounts.repositories(principal)[name])


class AliasArguments(RepositoryArguments):
    alias: RepositorySpelling


@operation("POST", "/repositories/alias", Access.WRITE, tool=False)
def alias_repository(principal: Principal, arguments: AliasArguments) -> Repository:
    """Make a name that is not registered, such as the one after a rename, mean a known repository."""
    name = repositories.add_new_name(principal, arguments.repository, arguments.alias)
    return Repository(name=name, aliases=accounts.repositories(principal)[name])


@operation("POST", "/briefing", Access.READ, tool=False)
def briefing(principal: Principal, arguments: BriefingArguments) -> Briefing:
    """What a session should know as it starts in a repository: ranked memories, and work that is ready."""
    return brief(principal, arguments)


class FeedArguments(FollowArguments):
    after: Position = 0
    limit: Annotated[int, Field(ge=1, le=1000)] = 100
    wait: WaitSeconds = Field(0, description="Seconds to wait for an event, if there is none yet.")


@operation("GET", "/events", Access.READ, tool=False)
def events(principal: Principal, arguments: FeedArguments) -> Feed | Parked[Feed]:
    """The team's log past `after`, as the caller may see it. An empty page means caught up."""
    interest = arguments.interest(principal)
    feed = read_feed(principal, arguments.after, arguments.limit, interest)
    if feed.events:
        return feed
    return Parked(
        feed,
        feed.cursor,
        interest,
        arguments.wait,
        lambda new: first_events(new.events, new.cursor, arguments.limit),
    )


_SessionName = Annotated[str, Field(min_length=1, max_length=200)]


class JournalArguments(Arguments):
    session: _SessionName
    agent: _SessionName | None = Field(
        None, description="A token's name or id, if several used this session id."
    )


@operation("GET", "/sessions", Access.READ, tool=False)
def list_sessions(principal: Principal, arguments: sessions.SessionsArguments) -> sessions.Sessions:
    """The agents' sessions that were active last. Counts and times are of what passes the filters."""
    return sessions.list_sessions(principal, arguments)


@operation("GET", "/journal", Access.READ, tool=False)
def get_journal(principal: Principal, arguments: JournalArguments) -> journal.Journal:
    """A session's claims, reports, commits and pull requests, and the memories that it recorded."""
    return journal.access_journal(principal, arguments.session, arguments.agent)
