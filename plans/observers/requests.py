"""GET requests to one service: conditional, bounded, and never to any other host."""

import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import httpx2
from django.conf import settings

from plans.observers.observations import PollFailed, not_visible, outage
from stoat_common import __version__

TIMEOUT_SECONDS = 10
MAX_BYTES = 64 * 2**20
_MAX_REDIRECTS = 5
_MAX_PAGES = 30
_LIMIT_SECONDS = 60  # GitHub's least wait after a limit that names none
_LONGEST_PAUSE_SECONDS = 3660

# Reduces a response to the JSON value that is cached with its ETag.
Extract = Callable[[httpx2.Response], Any]


class _CachedResponse(NamedTuple):
    etag: str | None
    value: Any
    next_page: str | None


class ApiClient:
    """Makes one poll's requests. `cache` holds the previous poll's responses, and `self.cache` this one's."""

    def __init__(
        self,
        client: httpx2.Client,
        name: str,
        address: str,
        cache: Mapping[str, Any],
        headers: Mapping[str, str],
        *,
        has_token: bool,
    ) -> None:
        base = httpx2.URL(address)
        self.name, self.has_token = name, has_token
        self.base = str(base.copy_with(userinfo=b"")).rstrip("/")
        self.cache: dict[str, _CachedResponse] = {}
        self.pause = 0.0  # seconds to wait, if the last response used up the rate limit
        self._client, self._origin, self._previous_cache = client, base.origin, cache
        self._auth = (base.username, base.password) if base.userinfo else None
        self._headers = {"User-Agent": f"stoat/{__version__}", **headers}

    def get(self, url: str, extract: Extract) -> Any:
        return self._fetch(url, extract).value

    def pages(self, url: str, extract: Extract) -> Iterator[Any]:
        for _ in range(_MAX_PAGES):
            answer = self._fetch(url, extract)
            yield answer.value
            if answer.next_page is None:
                return
            url = answer.next_page
        raise PollFailed(not_visible(f"{self.name} has more than {_MAX_PAGES} pages of this."))

    def _fetch(self, url: str, extract: Extract) -> _CachedResponse:
        key = f"{__version__} {url}"  # another version may have extracted something else
        earlier = _CachedResponse(*self._previous_cache[key]) if key in self._previous_cache else None
        try:
            response = self._follow(url, {"If-None-Match": earlier.etag} if earlier and earlier.etag else {})
            if earlier and response.status_code == 304:
                answer = earlier
            else:
                self._require_success(response)
                link = response.links.get("next")
                next_page = str(response.url.join(link["url"])) if link else None
                answer = _CachedResponse(response.headers.get("ETag"), extract(response), next_page)
        except httpx2.TransportError as error:
            cause = "timed out" if isinstance(error, httpx2.TimeoutException) else "cannot be reached"
            raise PollFailed(outage(f"{self.name} {cause}."), pause=settings.POLL_SECONDS) from None
        except (
            httpx2.HTTPError,
            httpx2.InvalidURL,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            RecursionError,
        ):
            raise PollFailed(
                outage(f"The answer is not what {self.name} sends. Check its address.")
            ) from None
        self.cache[key] = answer
        return answer

    def _follow(self, url: str, conditions: Mapping[str, str]) -> httpx2.Response:
        target = httpx2.URL(url)
        for _ in range(_MAX_REDIRECTS):
            if target.origin != self._origin:
                raise PollFailed(
                    not_visible(f"{self.name} points to another host, which Stoat does not call.")
                )
            response = self._send(target, conditions)
            if not response.has_redirect_location:
                return response
            target = target.join(response.headers["Location"])
        raise PollFailed(outage(f"{self.name} redirects in a circle."))

    def _send(self, url: httpx2.URL, conditions: Mapping[str, str]) -> httpx2.Response:
        deadline, content = time.monotonic() + 3 * TIMEOUT_SECONDS, bytearray()
        with self._client.stream(
            "GET", url, headers={**self._headers, **conditions}, auth=self._auth, timeout=TIMEOUT_SECONDS
        ) as response:
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_BYTES:
                    raise PollFailed(outage(f"{self.name}'s answer is over {MAX_BYTES // 2**20} MB."))
                if time.monotonic() > deadline:
                    raise httpx2.ReadTimeout("The answer takes too long.")
        self.pause = _rate_limit_pause(response.headers)
        response.headers.pop("Content-Encoding", None)  # the content is decoded by now
        return httpx2.Response(
            response.status_code, headers=response.headers, content=bytes(content), request=response.request
        )

    def _require_success(self, response: httpx2.Response) -> None:
        status = response.status_code
        if status == 429 or (status == 403 and (self.pause or "rate limit" in response.text.lower())):
            raise PollFailed(
                outage(f"{self.name}'s rate limit is used up for now."), self.pause or _LIMIT_SECONDS
            )
        if 400 <= status < 500:
            raise PollFailed(
                not_visible(f"{self.name} refused the request (HTTP {status})."), self.pause, status
            )
        if status != 200:
            raise PollFailed(outage(f"{self.name} is unavailable (HTTP {status})."), self.pause)


def _rate_limit_pause(headers: httpx2.Headers) -> float:
    retry_after = headers.get("Retry-After", "")
    if retry_after.isdecimal():
        return min(int(retry_after), _LONGEST_PAUSE_SECONDS)
    for prefix in ("X-RateLimit", "RateLimit"):
        reset = headers.get(f"{prefix}-Reset", "")
        if headers.get(f"{prefix}-Remaining") == "0" and reset.isdecimal():
            return min(max(float(reset) - time.time(), 0) + 1, _LONGEST_PAUSE_SECONDS)
    return 0
