"""What a code host or a package registry has to provide."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from django.conf import settings

from accounts.events import AuditEvent
from plans.observers.observations import Observation, PollFailed, not_visible
from plans.observers.requests import ApiClient

ReleaseState = Literal["served", "absent", "indexing", "unlisted", "yanked", "deprecated"]


class Observer(ABC):
    """An outside service that is polled to see whether nodes are done."""

    name: str  # in plans, routes and stored rows
    label: str  # for people
    address_setting: str  # the environment variable that gives `address`
    slow_without_token = False

    @property
    @abstractmethod
    def address(self) -> str:
        """The operator's setting. It may be empty or malformed."""

    @abstractmethod
    def headers(self, token: str | None) -> dict[str, str]: ...


class ChecksQuery(NamedTuple):
    ref: str
    required: tuple[str, ...]  # if empty, every check counts
    passed_commit: str | None  # once the gate has passed, read instead of the ref's tip for late checks


class CodeHost(Observer):
    """The evidence of a finished issue has `closed_at`, and that of a merged pull request has `merged_at`
    (both ISO 8601) and `merge_commit_sha`."""

    pull_request_sign = "#"  # between the repository and the number
    token_help: str
    token_set_event: type[AuditEvent]
    token_removed_event: type[AuditEvent]

    @abstractmethod
    def serves(self, repository: str) -> bool: ...

    @abstractmethod
    def read_issue(self, api: ApiClient, repository: str, number: int) -> Observation: ...

    @abstractmethod
    def read_pull_request(self, api: ApiClient, repository: str, number: int) -> Observation: ...

    @abstractmethod
    def read_checks(self, api: ApiClient, repository: str, query: ChecksQuery) -> Observation: ...

    @contextmanager
    def explained_refusals(self, api: ApiClient, subject: str, needs: str = "") -> Iterator[None]:
        """Gives a 4xx answer a reason that says what to do about it."""
        try:
            yield
        except PollFailed as failure:
            if failure.status:
                reason = self._refusal_reason(failure.status, subject, api.has_token, needs)
                failure.observation = not_visible(reason)
            raise

    def _refusal_reason(self, status: int, subject: str, has_token: bool, needs: str) -> str:
        hidden = f"{self.label} does not show {subject} (HTTP {status})"
        if status in (401, 403, 404) and not has_token:
            return f"{hidden}. If it is private, an admin must set the team's {self.label} token."
        if status == 401:
            return f"{self.label} rejects the team's token (HTTP 401). An admin must set a new one."
        if status == 403 and needs:
            return f"{hidden}: the team's token needs to read {needs}."
        if status == 410:
            return f"{hidden}: it was deleted, or the repository has turned issues off."
        return f"{hidden}: it does not exist, or the team's token has no access."


class Registry(Observer):
    package_pattern: str
    accept: str

    @property
    def address(self) -> str:
        return str(settings.REGISTRY_URLS[self.name])

    def headers(self, token: str | None) -> dict[str, str]:
        return {"Accept": self.accept}

    def normalize_package(self, package: str) -> str:
        return package

    @abstractmethod
    def normalize_version(self, version: str) -> str | None:
        """None if the registry would not take it as a version."""

    @abstractmethod
    def find_release(self, api: ApiClient, package: str, version: str) -> ReleaseState:
        """Takes normalized names. A 404 that it lets through means that the package is not served."""

    def read_release(self, api: ApiClient, package: str, version: str) -> Observation:
        release = f"{package} {version}"
        evidence = {"registry": self.name, "package": package, "version": version}
        absent = Observation("open", f"{self.label} does not serve {release}.", evidence)
        try:
            state = self.find_release(
                api, self.normalize_package(package), self.normalize_version(version) or version
            )
        except PollFailed as failure:
            if failure.status != 404:
                raise
            # A private feed also answers 404 to a caller that it does not know.
            return absent._replace(yields_to=("done", "failed"))
        match state:
            case "served":
                return Observation("done", f"{self.label} serves {release}.", evidence)
            case "absent":
                return absent
            case "indexing":
                return not_visible(f"{self.label} has {release}, and is still indexing it.")
            case _:
                return Observation("failed", f"{release} is {state} on {self.label}.", evidence)


def normalize_semver(version: str, numbers_pattern: str) -> str | None:
    """Drops a leading v, leading zeros, build metadata and a fourth number that is zero."""
    labels = r"[0-9a-z-]+(?:\.[0-9a-z-]+)*"
    pattern = rf"v?(?P<numbers>{numbers_pattern})(?P<prerelease>-{labels})?(?:\+{labels})?"
    match = re.fullmatch(pattern, version, re.ASCII | re.IGNORECASE)
    if match is None:
        return None
    numbers = [*map(int, match["numbers"].split(".")), 0, 0, 0][:4]
    return ".".join(map(str, numbers if numbers[3] else numbers[:3])) + (match["prerelease"] or "")
