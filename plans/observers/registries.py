"""Whether NuGet, PyPI or npm serves a version."""

from functools import partial
from html.parser import HTMLParser
from typing import Any, Literal
from urllib.parse import quote

import httpx2
from packaging.utils import parse_sdist_filename, parse_wheel_filename

from plans.format.definition import Registry
from plans.format.packages import normal_package, normal_version
from plans.observers.observations import Observation, PollFailed, unseen
from plans.observers.requests import Service

Release = Literal["served", "absent", "indexing", "unlisted", "yanked", "deprecated"]

NAMES: dict[Registry, str] = {"nuget": "NuGet", "pypi": "PyPI", "npm": "npm"}
ACCEPT: dict[Registry, str] = {
    "nuget": "application/json",
    "pypi": "application/vnd.pypi.simple.v1+json, text/html;q=0.1",
    "npm": "application/vnd.npm.install-v1+json, application/json;q=0.8",
}


def read(service: Service, registry: Registry, package: str, version: str) -> Observation:
    release = f"{package} {version}"
    evidence = {"registry": registry, "package": package, "version": version}
    find = {"nuget": _on_nuget, "pypi": _on_pypi, "npm": _on_npm}[registry]
    try:
        found = find(service, normal_package(registry, package), normal_version(registry, version) or version)
    except PollFailed as unread:
        if unread.status != 404:
            raise
        # A private feed answers so too when it does not know the caller.
        return unseen(f"{service.name} does not serve {release}.", "open")._replace(evidence=evidence)
    match found:
        case "served":
            return Observation("done", f"{service.name} serves {release}.", evidence)
        case "absent":
            return Observation("open", f"{service.name} does not serve {release}.", evidence)
        case "indexing":
            return unseen(f"{service.name} has {release}, and is still indexing it.")
        case _:
            return Observation("failed", f"{release} is {found} on {service.name}.", evidence)


def _on_nuget(feed: Service, package: str, version: str) -> Release:
    try:
        content, registrations = feed.get(feed.base, _nuget_resources)
    except PollFailed as unread:
        if unread.status != 404:
            raise
        raise PollFailed(unseen("There is no NuGet service index at STOAT_NUGET_URL (HTTP 404).")) from None
    if not feed.get(f"{content}/{quote(package)}/index.json", partial(_nuget_holds, version)):
        return "absent"
    if not registrations:
        return "served"  # a feed without them has no way to unlist
    listing = partial(_nuget_listing, version)
    try:
        found, pages = feed.get(f"{registrations}/{quote(package)}/index.json", listing)
    except PollFailed as unread:
        if unread.status != 404:
            raise
        return "indexing"
    while not found and pages:
        found, _ = feed.get(pages.pop(), listing)  # the last page has the highest versions
    return found or "indexing"


def _nuget_resources(response: httpx2.Response) -> tuple[str, str | None]:
    addresses = {resource["@type"]: resource["@id"].rstrip("/") for resource in response.json()["resources"]}
    # Only the first of these lists the versions that need SemVer 2.
    kinds = (f"RegistrationsBaseUrl{suffix}" for suffix in ("/3.6.0", "/3.4.0", ""))
    return addresses["PackageBaseAddress/3.0.0"], next(filter(None, map(addresses.get, kinds)), None)


def _nuget_holds(version: str, response: httpx2.Response) -> bool:
    return any(normal_version("nuget", held) == version for held in response.json()["versions"])


def _nuget_listing(version: str, response: httpx2.Response) -> tuple[Release | None, list[str]]:
    """What a registration index, or one of its pages, says of `version`; and the pages that it leaves out."""
    items = response.json()["items"]
    leaves = [leaf for item in items for leaf in item.get("items", [item]) if "catalogEntry" in leaf]
    for entry in (leaf["catalogEntry"] for leaf in leaves):
        if normal_version("nuget", entry["version"]) == version:
            unlisted = entry.get("listed") is False or (entry.get("published") or "").startswith("1900")
            return "unlisted" if unlisted else "served", []
    return None, [item["@id"] for item in items if not item.keys() & {"items", "catalogEntry"}]


def _on_pypi(index: Service, package: str, version: str) -> Release:
    simple = index.base if index.base.endswith("simple") else f"{index.base}/simple"
    found: Release = index.get(f"{simple}/{package}/", partial(_pypi_release, version))
    return found


class _FileLinks(HTMLParser):
    """The files of a project's page, for an index that has no JSON."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.files: list[dict[str, Any]] = []
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            given = dict(attrs)
            filename = httpx2.URL(given.get("href") or "").path.rpartition("/")[2]
            self.files.append({"filename": filename, "yanked": "data-yanked" in given})


def _pypi_release(version: str, response: httpx2.Response) -> Release:
    is_json = "json" in response.headers.get("Content-Type", "")
    files = response.json()["files"] if is_json else _FileLinks(response.text).files
    yanked = [bool(file.get("yanked")) for file in files if _file_version(file["filename"]) == version]
    return "absent" if not yanked else "yanked" if all(yanked) else "served"


def _file_version(filename: str) -> str | None:
    try:
        parsed = (
            parse_wheel_filename(filename) if filename.endswith(".whl") else parse_sdist_filename(filename)
        )
    except ValueError:
        return None
    return normal_version("pypi", str(parsed[1]))


def _on_npm(registry: Service, package: str, version: str) -> Release:
    found: Release = registry.get(
        f"{registry.base}/{package.replace('/', '%2f')}", partial(_npm_release, version)
    )
    return found


def _npm_release(version: str, response: httpx2.Response) -> Release:
    # An unpublished package keeps its document, without `versions`.
    for held, manifest in response.json().get("versions", {}).items():
        if normal_version("npm", held) == version:
            return "deprecated" if manifest.get("deprecated") else "served"
    return "absent"
