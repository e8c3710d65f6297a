"""No request is made here."""

import pytest

from notifications.hosts import allowed_url
from streams.refusals import Invalid

LISTED = ["hooks.example.com", "*.flows.example", "chat.example:8443", "http://inside.example:8080"]


@pytest.mark.parametrize(
    "address",
    [
        "https://hooks.example.com/a/b?c=d@e",
        "HTTPS://Hooks.Example.COM:443/a",
        "https://one.two.flows.example:443/a",
        "https://chat.example:8443",
        "http://inside.example:8080/a",
    ],
)
def test_a_listed_host_is_allowed_however_it_is_written(settings, address):
    settings.WEBHOOK_HOSTS = LISTED
    assert allowed_url(address).host in address.lower()


@pytest.mark.parametrize(
    ("address", "reason"),
    [
        ("http://hooks.example.com/key", "is not in"),
        ("http://hooks.example.com:443/key", "is not in"),
        ("https://hooks.example.com:8443/key", "is not in"),
        ("https://hooks.example.com:0/key", "is not in"),
        ("https://sub.hooks.example.com/key", "is not in"),
        ("https://hooks.example.com.other.example/key", "is not in"),
        ("https://flows.example/key", "is not in"),
        ("https://otherflows.example/key", "is not in"),
        ("https://other.example#.flows.example/key", "is not in"),
        ("https://chat.example/key", "is not in"),
        ("https://hooks.example.com@other.example/key", "user name"),
        ("https://me:key@hooks.example.com/", "user name"),
        ("https://other.example\\.flows.example/key", "whole address"),
        ("https://other.example%2f.flows.example/key", "whole address"),
        ("https://hooks.example.com:key/", "whole address"),
        ("https://hooks.example.com/key\nHost: other.example", "whole address"),
        ("hooks.example.com/key", "whole address"),
        ("ftp://hooks.example.com/key", "whole address"),
        (f"https://hooks.example.com/{'key' * 700}", "whole address"),
    ],
    ids=lambda value: value[:50],
)
def test_any_other_address_is_refused_without_being_repeated(settings, address, reason):
    settings.WEBHOOK_HOSTS = LISTED
    with pytest.raises(Invalid, match=reason) as raised:
        allowed_url(address)
    assert "key" not in str(raised.value)


def test_by_default_no_host_is_allowed():
    with pytest.raises(Invalid, match="until the server's operator lists some in STOAT_WEBHOOK_HOSTS"):
        allowed_url("https://hooks.example.com/key")
