"""Which repositories are projects on the GitLab that the operator has named."""

from urllib.parse import urlsplit

from django.conf import settings


def gitlab_project(repository: str) -> str | None:
    """Its path there, with every group. GitLab's own path prefix is in HTTPS remotes, and not in SSH ones."""
    address = urlsplit(settings.GITLAB_URL.lower())
    for start in (f"{address.hostname}{address.path}/", f"{address.hostname}/"):
        path = repository.removeprefix(start)
        if address.hostname and path != repository and "/" in path:
            return path
    return None


def is_same_project(repository: str, other: str) -> bool:
    project = gitlab_project(repository)
    return project is not None and project == gitlab_project(other)
