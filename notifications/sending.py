"""One POST to a destination, bounded in time and size. No failure that it reports holds the address."""

import asyncio
import re
from typing import NamedTuple

import httpx2
from django.utils import timezone
from django.utils.http import parse_http_date_safe
from standardwebhooks import Webhook

from notifications.services import Message, Service, encode
from stoat_common import __version__

TIMEOUT_SECONDS = 15
_MAX_RETRY_AFTER = 24 * 3600


class Failure(NamedTuple):
    reason: str
    retry_after: float = 0
    is_final: bool = False


def send(service: Service, url: httpx2.URL, secret: str, message: Message) -> Failure | None:
    body = encode(service.payload(message))
    headers = {"Content-Type": "application/json", "User-Agent": f"stoat/{__version__}"}
    if service.signed:
        now = timezone.now()
        headers["webhook-id"] = str(message.id)
        headers["webhook-timestamp"] = str(int(now.timestamp()))
        headers["webhook-signature"] = Webhook(secret).sign(str(message.id), now, body.decode())
    if service.query:  # otherwise the query is left as it was signed
        url = url.copy_merge_params(service.query)
    try:
        # Async for the deadline alone: a client's own timeouts start again with each byte that arrives.
        return asyncio.run(asyncio.wait_for(_post(service, url, headers, body), TIMEOUT_SECONDS))
    except TimeoutError:
        return Failure(f"It did not answer within {TIMEOUT_SECONDS} seconds.")
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return Failure("Its TLS certificate could not be verified.")
        return Failure("It could not be reached.")


async def _post(service: Service, url: httpx2.URL, headers: dict[str, str], body: bytes) -> Failure | None:
    async with (
        httpx2.AsyncClient(follow_redirects=False, timeout=None) as client,
        client.stream("POST", url, headers=headers, content=body) as response,
    ):
        if response.is_success:
            return None
        status = response.status_code
        if response.is_redirect:
            return Failure(f"It answered with a redirect (HTTP {status}), which Stoat does not follow.")
        # Only a code such as Slack's channel_is_archived is repeated. Other text may quote the address.
        start = await anext(response.aiter_raw(), b"")
        is_code = re.fullmatch(rb"[a-z]{1,20}(_[a-z]{1,20}){1,5}", start) and start not in url.raw_path
        reason = f"It answered HTTP {status}" + (f": {start.decode()}." if is_code else ".")
        return Failure(reason, _retry_after(response.headers), is_final=status in service.stops_on)


def _retry_after(headers: httpx2.Headers) -> float:
    value = headers.get("Retry-After", "")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return min(float(value), _MAX_RETRY_AFTER)
    moment = parse_http_date_safe(value)
    return min(moment - timezone.now().timestamp(), _MAX_RETRY_AFTER) if moment else 0
