import pytest

from stoat_client import api, connection
from stoat_client.errors import Refused
from stoat_client.logins import Login
from stoat_common import __version__
from stoat_server import operations
from stoat_server.hosting.monitoring import requests
from tests.support.checkouts import Client


@pytest.mark.parametrize(
    ("client", "advice"),
    [("0.0.9", "Install the client from the server's version"), ("10.0.0", "server to be upgraded")],
)
def test_an_unknown_argument_across_versions_names_both_and_the_way_out(owner, monkeypatch, client, advice):
    monkeypatch.setattr(api, "__version__", client)

    with pytest.raises(Refused) as refused:
        connection.Server(Login(owner.url, owner.token)).call("recall", {"novel": 1})

    assert f"This client is Stoat {client} and the server is {__version__}" in str(refused.value)
    assert advice in str(refused.value)


def test_a_patch_release_is_not_mentioned():
    assert api.version_advice(__version__.rpartition(".")[0] + ".99") is None


def test_status_says_when_the_server_is_of_another_version(owner, monkeypatch, tmp_path):
    for module in (operations, requests):
        monkeypatch.setattr(module, "__version__", "10.0.0")

    assert "the server is 10.0.0" in Client(tmp_path, owner, tmp_path).stoat("status").stdout
