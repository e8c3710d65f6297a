"""Which addresses may be called. Errors never repeat an address, since it is a credential."""

import re

import httpx2
from django.conf import settings

from streams.refusals import Invalid

_MAX_LENGTH = 2000
_DEFAULT_PORTS = {"http": 80, "https": 443}


def allowed_url(address: str) -> httpx2.URL:
    """Parsed by the library that will call it, so that the two cannot disagree about its host."""
    if not settings.WEBHOOK_HOSTS:
        raise Invalid(
            "no host may be called until the server's operator lists some in STOAT_WEBHOOK_HOSTS.",
            field="url",
        )
    url = _parse(address)
    if url is None:
        raise Invalid("must be the webhook's whole address, starting with https://.", field="url")
    if url.userinfo:
        raise Invalid("cannot hold a user name or a password.", field="url")
    if not any(_matches(url, entry) for entry in settings.WEBHOOK_HOSTS):
        raise Invalid(
            f"this host is not in STOAT_WEBHOOK_HOSTS ({', '.join(settings.WEBHOOK_HOSTS)}). The server's "
            "operator can add it, with its port unless that is 443, and after http:// if it has no TLS.",
            field="url",
        )
    return url


def _parse(address: str) -> httpx2.URL | None:
    if len(address) > _MAX_LENGTH or not re.fullmatch(r"(?i)https?://[^\s\\]+", address):
        return None
    try:
        url = httpx2.URL(address)
    except (httpx2.InvalidURL, UnicodeError):
        return None
    return url if re.fullmatch(rb"[\w:-]+(\.[\w-]+)*", url.raw_host) else None


def _matches(url: httpx2.URL, entry: str) -> bool:
    listed = httpx2.URL(entry if "://" in entry else f"https://{entry}")
    if (url.scheme, _port(url)) != (listed.scheme, _port(listed)):
        return False
    if listed.raw_host.startswith(b"*."):
        return url.raw_host.endswith(listed.raw_host[1:])
    return url.raw_host == listed.raw_host


def _port(url: httpx2.URL) -> int:
    return _DEFAULT_PORTS[url.scheme] if url.port is None else url.port
