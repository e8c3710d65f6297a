"""Who is calling the agents' API, and whether they are let in."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host

from accounts.authentication import SESSION_HEADER, bearer_secret, token_principal
from stoat_server.api.rate_limit import count_request
from streams.concurrency.fair_share import bill_to
from streams.refusals import Forbidden
from streams.tenancy.principal import Principal


def identify(headers: Mapping[str, str]) -> Principal:
    """Authenticates the token in these headers. A long poll calls it again when access changes."""
    return token_principal(bearer_secret(headers.get("Authorization")), headers.get(SESSION_HEADER))


def admit(headers: Mapping[str, str]) -> Principal:
    """Authenticates and rate-limits an agent's request. Called once for each, on every transport."""
    principal = identify(headers)
    bill_to(principal)
    count_request(principal)
    return principal


def require_own_origin(headers: Mapping[str, str]) -> None:
    """Browsers say which page is calling, and only Stoat's own may. Other clients send no Origin."""
    origin, host = headers.get("Origin"), headers.get("Host", "")
    public = urlsplit(settings.PUBLIC_URL)
    own = [f"{public.scheme}://{public.netloc}"]
    if validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        own += [f"http://{host}", f"https://{host}"]
    if origin is not None and origin not in own:
        raise Forbidden("Pages on other origins may not call this server.")
