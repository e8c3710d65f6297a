"""django-allauth's settings for the sign-in providers that the environment names."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured


def providers_from(environment: Mapping[str, str], gitlab_url: str) -> dict[str, Any]:
    def required(name: str) -> str:
        if name not in environment:
            raise ImproperlyConfigured(f"Set {name} too, or unset that provider's client id.")
        return environment[name]

    providers: dict[str, Any] = {}
    if client_id := environment.get("STOAT_GITHUB_CLIENT_ID"):
        app: dict[str, Any] = {"client_id": client_id, "secret": required("STOAT_GITHUB_CLIENT_SECRET")}
        providers["github"] = {"APP": app, "OAUTH_PKCE_ENABLED": True}
        if enterprise := environment.get("STOAT_GITHUB_SIGN_IN_URL"):
            providers["github"]["GITHUB_URL"] = enterprise
    if client_id := environment.get("STOAT_GITLAB_CLIENT_ID"):
        if gitlab_url == "none":
            raise ImproperlyConfigured("Set STOAT_GITLAB_URL to an address, or unset STOAT_GITLAB_CLIENT_ID.")
        app = {
            "provider_id": urlsplit(gitlab_url).hostname,  # every GitLab numbers its users from 1
            "client_id": client_id,
            "secret": required("STOAT_GITLAB_CLIENT_SECRET"),
        }
        providers["gitlab"] = {"APP": app, "GITLAB_URL": gitlab_url, "OAUTH_PKCE_ENABLED": True}
    if client_id := environment.get("STOAT_OIDC_CLIENT_ID"):
        app = {
            "provider_id": "oidc",
            "name": environment.get("STOAT_OIDC_NAME", "single sign-on"),
            "client_id": client_id,
            "secret": required("STOAT_OIDC_CLIENT_SECRET"),
            "settings": {"server_url": required("STOAT_OIDC_URL").rstrip("/")},
        }
        providers["openid_connect"] = {"APP": app, "OAUTH_PKCE_ENABLED": True}
    return providers
