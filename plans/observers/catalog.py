"""The code hosts and registries that Stoat can read."""

from plans.observers.github import GITHUB
from plans.observers.gitlab import GITLAB
from plans.observers.npm import Npm
from plans.observers.nuget import NuGet
from plans.observers.protocol import CodeHost, Observer, Registry
from plans.observers.pypi import PyPI

CODE_HOSTS: list[CodeHost] = [GITHUB, GITLAB]
REGISTRIES: dict[str, Registry] = {registry.name: registry for registry in (NuGet(), PyPI(), Npm())}
OBSERVERS: dict[str, Observer] = {**REGISTRIES, **{host.name: host for host in CODE_HOSTS}}


def host_of(repository: str) -> CodeHost:
    """If no host serves the repository, the first, which is then not asked."""
    return next((host for host in CODE_HOSTS if host.serves(repository)), CODE_HOSTS[0])
