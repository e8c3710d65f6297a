from collections.abc import Mapping

from accounts.authentication import SESSION_HEADER, bearer_secret, token_principal
from stoat_server.api.rate_limit import count_request
from streams.concurrency.fair_share import bill_to
from streams.tenancy.principal import Principal


def identify(headers: Mapping[str, str]) -> Principal:
    """Who holds the token in these headers. A parked caller is identified again as access changes."""
    return token_principal(bearer_secret(headers.get("Authorization")), headers.get(SESSION_HEADER))


def admit(headers: Mapping[str, str]) -> Principal:
    """Every agent's request passes here once, whichever way it came in."""
    principal = identify(headers)
    bill_to(principal)
    count_request(principal)
    return principal
