"""Links to a repository's pages on its code host. Stoat never requests them."""

from typing import NamedTuple
from urllib.parse import quote

from django.conf import settings

from accounts.gitlab import gitlab_project


class _Paths(NamedTuple):
    commit: str
    compare: str
    file_history: str
    pull_request: str
    issue: str = "issues/{number}"
    checks: str = ""  # if the commit's own page does not list them


_PATHS = {
    "github": _Paths(
        commit="commit/{commit}",
        compare="compare/{base}...{commit}",
        file_history="commits/{commit}/{path}",
        pull_request="pull/{number}",
        checks="commit/{commit}/checks",
    ),
    "gitlab": _Paths(
        commit="-/commit/{commit}",
        compare="-/compare/{base}...{commit}",
        file_history="-/commits/{commit}/{path}",
        pull_request="-/merge_requests/{number}",
        issue="-/issues/{number}",
        checks="-/commit/{commit}/pipelines",
    ),
    "gitea": _Paths(
        commit="commit/{commit}",
        compare="compare/{base}...{commit}",
        file_history="commits/commit/{commit}/{path}",
        pull_request="pulls/{number}",
    ),
    "bitbucket": _Paths(
        commit="commits/{commit}",
        compare="branches/compare/{commit}%0D{base}#diff",
        file_history="history-node/{commit}/{path}",
        pull_request="pull-requests/{number}",
    ),
    "azure": _Paths(
        commit="commit/{commit}",
        compare="branchCompare?baseVersion=GC{base}&targetVersion=GC{commit}&_a=files",
        file_history="?path=/{path}&version=GC{commit}&_a=history",
        pull_request="pullrequest/{number}",
        issue="../../_workitems/edit/{number}",  # they belong to the project
    ),
}
_PUBLIC_HOSTS = {"bitbucket.org": "bitbucket", "dev.azure.com": "azure", "codeberg.org": "gitea"}
# As in github.com or gitlab.example.com. A self-hosted Bitbucket has other paths than the public one.
_FIRST_LABELS = {"github": "github", "gitlab": "gitlab", "gitea": "gitea", "forgejo": "gitea"}


class RepositoryPages(NamedTuple):
    url: str
    paths: _Paths

    def commit(self, commit: str) -> str:
        return self._page(self.paths.commit, commit=commit)

    def compare(self, base: str, commit: str) -> str:
        return self._page(self.paths.compare, base=base, commit=commit)

    def file_history(self, path: str, commit: str) -> str:
        return self._page(self.paths.file_history, path=path, commit=commit)

    def pull_request(self, number: int) -> str:
        return self._page(self.paths.pull_request, number=str(number))

    def issue(self, number: int) -> str:
        return self._page(self.paths.issue, number=str(number))

    def checks(self, commit: str) -> str:
        return self._page(self.paths.checks or self.paths.commit, commit=commit)

    def _page(self, template: str, **values: str) -> str:
        page = template.format_map({name: quote(value) for name, value in values.items()})
        return self.url + (page if page.startswith("?") else f"/{page}")


def pages_of(repository: str) -> RepositoryPages | None:
    """None unless the kind of its host is known."""
    if project := gitlab_project(repository):
        return RepositoryPages(f"{settings.GITLAB_URL}/{quote(project)}", _PATHS["gitlab"])
    host, *path = repository.split("/")
    kind = (_PUBLIC_HOSTS | settings.CODE_HOSTS).get(host)
    if not kind and "." in host:
        kind = _FIRST_LABELS.get(host.partition(".")[0])
    if not kind or len(path) < 2:
        return None
    if kind == "azure" and "_git" not in path:
        path.insert(-1, "_git")
    return RepositoryPages(f"https://{quote('/'.join([host, *path]))}", _PATHS[kind])
