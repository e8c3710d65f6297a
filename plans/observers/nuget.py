"""A NuGet v3 feed."""

from functools import partial
from urllib.parse import quote

import httpx2

from plans.observers.observations import PollFailed, not_visible
from plans.observers.protocol import Registry, ReleaseState, normalize_semver
from plans.observers.requests import ApiClient


class NuGet(Registry):
    name = "nuget"
    label = "NuGet"
    address_setting = "STOAT_NUGET_URL"
    package_pattern = r"\w+(?:[.-]\w+)*"
    accept = "application/json"

    def normalize_package(self, package: str) -> str:
        return package.lower()

    def normalize_version(self, version: str) -> str | None:
        normalized = normalize_semver(version, r"\d{1,10}(?:\.\d{1,10}){0,3}")
        return normalized and normalized.lower()

    def find_release(self, api: ApiClient, package: str, version: str) -> ReleaseState:
        try:
            content, registrations = api.get(api.base, _resource_urls)
        except PollFailed as failure:
            if failure.status != 404:
                raise
            reason = "There is no NuGet service index at STOAT_NUGET_URL (HTTP 404)."
            raise PollFailed(not_visible(reason)) from None
        if not api.get(f"{content}/{quote(package)}/index.json", partial(self._has_version, version)):
            return "absent"
        if not registrations:
            return "served"  # a feed without them has no way to unlist
        listing = partial(self._listing, version)
        try:
            found, pages = api.get(f"{registrations}/{quote(package)}/index.json", listing)
        except PollFailed as failure:
            if failure.status != 404:
                raise
            return "indexing"
        while not found and pages:
            found, _ = api.get(pages.pop(), listing)  # the last page has the highest versions
        return found or "indexing"

    def _has_version(self, version: str, response: httpx2.Response) -> bool:
        return any(self.normalize_version(held) == version for held in response.json()["versions"])

    def _listing(self, version: str, response: httpx2.Response) -> tuple[ReleaseState | None, list[str]]:
        """What a registration index or page says of `version`, and the pages that it only links to."""
        items = response.json()["items"]
        leaves = [leaf for item in items for leaf in item.get("items", [item]) if "catalogEntry" in leaf]
        for entry in (leaf["catalogEntry"] for leaf in leaves):
            if self.normalize_version(entry["version"]) == version:
                unlisted = entry.get("listed") is False or (entry.get("published") or "").startswith("1900")
                return "unlisted" if unlisted else "served", []
        return None, [item["@id"] for item in items if not item.keys() & {"items", "catalogEntry"}]


def _resource_urls(response: httpx2.Response) -> tuple[str, str | None]:
    addresses = {resource["@type"]: resource["@id"].rstrip("/") for resource in response.json()["resources"]}
    # Only the first of these lists the versions that need SemVer 2.
    kinds = (f"RegistrationsBaseUrl{suffix}" for suffix in ("/3.6.0", "/3.4.0", ""))
    return addresses["PackageBaseAddress/3.0.0"], next(filter(None, map(addresses.get, kinds)), None)
