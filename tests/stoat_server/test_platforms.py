import platform
import runpy
import sys

import pytest

from stoat_server import platforms


@pytest.mark.parametrize(
    ("python", "system", "machine", "version", "is_supported"),
    [
        ((3, 11, 0), "Linux", "aarch64", "2.28", True),
        ((3, 14, 2), "Darwin", "x86_64", "13.0.1", True),
        ((3, 10, 9), "Linux", "x86_64", "2.36", False),
        ((3, 15, 0), "Linux", "x86_64", "2.36", False),
        ((3, 13, 0), "Linux", "x86_64", "1", False),  # musl
        ((3, 13, 0), "Linux", "armv7l", "2.36", False),
        ((3, 13, 0), "Darwin", "arm64", "12.7", False),
        ((3, 13, 0), "Windows", "AMD64", "", False),
    ],
)
def test_make_says_what_is_supported_before_it_downloads(
    monkeypatch, python, system, machine, version, is_supported
):
    said = ""
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", python)
        patch.setattr(platform, "system", lambda: system)
        patch.setattr(platform, "machine", lambda: machine)
        patch.setattr(platform, "mac_ver", lambda: (version, (), ""))
        patch.setattr(platform, "libc_ver", lambda: ("", version))
        patch.setattr(platform, "platform", lambda: system)
        try:
            runpy.run_path(platforms.__file__, run_name="__main__")
        except SystemExit as refusal:
            said = str(refusal)
    assert said.startswith(platforms.SUPPORTED) != is_supported
