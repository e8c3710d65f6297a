from collections.abc import Mapping

from accounts.authentication import SESSION_HEADER, bearer_secret, token_principal
from stoat_server.api.rate_limit import count_request
from streams.concurrency.fair_share import bill_to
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
