"""A GitHub, a GitLab and an OpenID Connect provider on this machine."""

import json
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from allauth.socialaccount.providers.github.views import GitHubOAuth2Adapter

from stoat_server.sign_in_providers import providers_from


class _Answers(BaseHTTPRequestHandler):
    def do_GET(self):
        provider = self.server
        if "/authorize?" in self.path:
            self.send_back(dict(parse_qsl(urlsplit(self.path).query)))
            return
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()))
        answer = provider.answers().get(self.path.removesuffix("?access_token=t"))
        if self.command == "POST" and not (sent.get("client_secret") == "hush" and sent.get("code_verifier")):
            answer = None
        self.send_response(200 if answer and not provider.down else 500)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def send_back(self, asked):
        callback = urlsplit(asked["redirect_uri"])._replace(query=f"code=c&state={asked['state']}")
        self.send_response(302)
        self.send_header("Location", callback.geturl())
        self.end_headers()

    do_POST = do_GET  # noqa: N815


class Provider(ThreadingHTTPServer):
    def __init__(self, name):
        super().__init__(("127.0.0.1", 0), _Answers)
        self.name, self.url, self.down = name, f"http://127.0.0.1:{self.server_port}", False
        self.account = uuid.uuid4().int % 2**40

    def answers(self):
        identity = {"sub": str(self.account), "email": self.email, "email_verified": self.verified}
        claims = {"iss": self.url, "aud": "stoat", "exp": time.time() + 600, **identity}
        return {
            "/.well-known/openid-configuration": {
                "issuer": self.url,
                "authorization_endpoint": f"{self.url}/authorize",
                "token_endpoint": f"{self.url}/token",
                "userinfo_endpoint": f"{self.url}/userinfo",
                "jwks_uri": f"{self.url}/keys",
            },
            "/token": {"access_token": "t", "token_type": "Bearer", "id_token": jwt.encode(claims, "k" * 32)},
            "/userinfo": identity,
            "/login/oauth/access_token": {"access_token": "t", "token_type": "bearer", "scope": "user:email"},
            "/gitlab/oauth/token": {"access_token": "t", "token_type": "Bearer", "scope": "read_user"},
            "/gitlab/api/v4/user": {
                "id": self.account,
                "username": "teammate",
                "email": self.email,
                "confirmed_at": "2024-05-01T10:00:00.000Z" if self.verified else None,
            },
            "/user": {"id": self.account, "login": "teammate", "email": self.email},
            "/user/emails": [{"email": self.email, "primary": True, "verified": self.verified}],
        }

    def sign_in(self, visitor, email, verified=True, **query):
        self.email, self.verified = email, verified
        away = visitor.post(f"/account/{self.name}/login/", query)
        if away.status_code != 302:
            return away
        assert away.url.startswith(self.url)
        asked = dict(parse_qsl(urlsplit(away.url).query))
        return visitor.get(urlsplit(asked["redirect_uri"]).path, {"code": "c", "state": asked["state"]})


@pytest.fixture(params=["github", "gitlab", "oidc"])
def provider(request, settings, monkeypatch):
    with Provider(request.param) as server:
        prefix = f"STOAT_{request.param.upper()}"
        variables = {f"{prefix}_CLIENT_ID": "stoat", f"{prefix}_CLIENT_SECRET": "hush"}
        variables["STOAT_OIDC_URL"] = server.url + "/"
        settings.SOCIALACCOUNT_PROVIDERS = providers_from(variables, f"{server.url}/gitlab")
        for attribute, path in {  # allauth reads GitHub's address once, at import
            "authorize_url": "/login/oauth/authorize",
            "access_token_url": "/login/oauth/access_token",
            "profile_url": "/user",
            "emails_url": "/user/emails",
        }.items():
            monkeypatch.setattr(GitHubOAuth2Adapter, attribute, server.url + path)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
