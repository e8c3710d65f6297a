"""An npm registry."""

from functools import partial

import httpx2

from plans.observers.protocol import Registry, ReleaseState, normalize_semver
from plans.observers.requests import ApiClient


class Npm(Registry):
    """Package names are compared as written, because old ones differ by case."""

    name = label = "npm"
    address_setting = "STOAT_NPM_URL"
    package_pattern = r"(?:@[A-Za-z0-9~-][A-Za-z0-9._~-]*/)?[A-Za-z0-9_~-][A-Za-z0-9._~-]*"
    accept = "application/vnd.npm.install-v1+json, application/json;q=0.8"

    def normalize_version(self, version: str) -> str | None:
        return normalize_semver(version, r"\d{1,16}(?:\.\d{1,16}){2}")

    def find_release(self, api: ApiClient, package: str, version: str) -> ReleaseState:
        url = f"{api.base}/{package.replace('/', '%2f')}"
        state: ReleaseState = api.get(url, partial(self._release_state, version))
        return state

    def _release_state(self, version: str, response: httpx2.Response) -> ReleaseState:
        # An unpublished package keeps its document, without `versions`.
        for held, manifest in response.json().get("versions", {}).items():
            if self.normalize_version(held) == version:
                return "deprecated" if manifest.get("deprecated") else "served"
        return "absent"
