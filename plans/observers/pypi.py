"""PyPI, or another index with the Simple API."""

from functools import partial
from html.parser import HTMLParser
from typing import Any

import httpx2
from packaging.utils import (
    canonicalize_name,
    canonicalize_version,
    parse_sdist_filename,
    parse_wheel_filename,
)
from packaging.version import Version

from plans.observers.protocol import Registry, ReleaseState
from plans.observers.requests import ApiClient


class PyPI(Registry):
    name = "pypi"
    label = "PyPI"
    address_setting = "STOAT_PYPI_URL"
    package_pattern = r"[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?"
    accept = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"

    def normalize_package(self, package: str) -> str:
        return canonicalize_name(package)

    def normalize_version(self, version: str) -> str | None:
        try:
            return canonicalize_version(Version(version))
        except ValueError:
            return None

    def find_release(self, api: ApiClient, package: str, version: str) -> ReleaseState:
        simple = api.base if api.base.endswith("simple") else f"{api.base}/simple"
        state: ReleaseState = api.get(f"{simple}/{package}/", partial(_release_state, version))
        return state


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


def _release_state(version: str, response: httpx2.Response) -> ReleaseState:
    is_json = "json" in response.headers.get("Content-Type", "")
    files = response.json()["files"] if is_json else _FileLinks(response.text).files
    yanked = [bool(file.get("yanked")) for file in files if _file_version(file["filename"]) == version]
    if not yanked:
        return "absent"
    return "yanked" if all(yanked) else "served"


def _file_version(filename: str) -> str | None:
    parse = parse_wheel_filename if filename.endswith(".whl") else parse_sdist_filename
    try:
        return canonicalize_version(parse(filename)[1])
    except ValueError:
        return None
