"""What `up` prints once it serves."""

import json
import os
import shlex
import shutil
import sysconfig
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from django.conf import settings

from accounts import starter
from accounts.actions.links import sign_in_link
from accounts.models import Membership, Token
from memories.search.embedder import has_runtime, is_configured

_SCRIPTS = Path(sysconfig.get_path("scripts"))


def welcome() -> Iterator[str]:
    yield f"\nStoat is ready at {settings.PUBLIC_URL} (Ctrl-C stops it)."
    address = urlsplit(settings.PUBLIC_URL)
    if address.scheme == "http" and address.hostname not in ("127.0.0.1", "localhost", "::1"):
        yield "Tokens will cross the network unencrypted. docs/deployment.md shows how to add TLS."
    if not has_runtime():
        yield "The embedding model has no runtime on this platform, so recall goes by words alone."
    if is_configured() and not settings.MODEL_DIR.exists() and not Path(settings.EMBEDDING_MODEL).exists():
        yield "The embedding model is downloading. Until it is here, recall goes by words alone."
    owner = Membership.objects.filter(person__email=starter.OWNER).first()
    if owner and not Token.objects.exclude(last_used_at=None).exists():
        yield from _first_steps(owner.team.slug, token_name=f"agent-{Token.objects.count() + 1}")
    if owner and owner.person.last_login is None:
        yield "\nOpen this link to choose your address, password and team name. It works once:\n"
        yield f"  {sign_in_link(starter.OWNER)}"


def _first_steps(team: str, token_name: str) -> Iterator[str]:
    yield f"\nThe team '{team}' is yours. To connect an agent to it, in another terminal:\n"
    if not shutil.which("stoat"):
        yield f"  {_install_client()}"
    create_token = f"{_stoat_server()} createtoken {team} {token_name}"
    yield f"  {create_token} | stoat login {shlex.quote(settings.PUBLIC_URL)}"
    yield "  stoat setup    # in a repository that your agents work on"


def _stoat_server() -> str:
    program = _SCRIPTS / "stoat-server"
    on_path = shutil.which(program.name)
    command = program.name if on_path and program.samefile(on_path) else shlex.quote(str(program))
    if os.environ.get("STOAT_DATA_DIR"):
        return f"STOAT_DATA_DIR={shlex.quote(str(settings.DATA_DIR))} {command}"
    return command


def _install_client() -> str:
    """The command that installs the client from this server's source. The name on PyPI is not ours."""
    origin = json.loads(distribution("stoat").read_text("direct_url.json") or "{}")
    installer = "uv tool install" if shutil.which("uv") else "pipx install"
    if not origin or not shutil.which(installer.split()[0]):
        return f'export PATH="$PATH":{shlex.quote(str(_SCRIPTS))}'
    url = urlsplit(origin["url"])
    if "vcs_info" in origin:
        source = f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    else:
        source = url2pathname(url.path) if url.scheme == "file" else origin["url"]
    return f"{installer} {shlex.quote(source)}"
