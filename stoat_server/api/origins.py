from collections.abc import Mapping
from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host

from streams.refusals import Forbidden


def require_own_origin(headers: Mapping[str, str]) -> None:
    """Browsers say which page is calling, and only Stoat's own may. Other clients send no Origin."""
    origin, host = headers.get("Origin"), headers.get("Host", "")
    public = urlsplit(settings.PUBLIC_URL)
    own = [f"{public.scheme}://{public.netloc}"]
    if validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        own += [f"http://{host}", f"https://{host}"]
    if origin is not None and origin not in own:
        raise Forbidden("Pages on other origins may not call this server.")
