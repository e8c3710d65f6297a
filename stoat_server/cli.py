"""The `stoat-server` command."""

import os
import sys
from importlib.util import find_spec

from stoat_common import __version__
from stoat_server.platforms import SUPPORTED


def main() -> None:
    if find_spec("django") is None or find_spec("rattler") is None:
        sys.exit(
            "stoat-server needs the server extra. In a clone of Stoat, run `make up`, or install again "
            'the way you did: `uv tool install ".[server]"`, `pipx install --force ".[server]"` '
            'or `pip install ".[server]"`.'
        )
    if find_spec("py_rust_stemmers") is None:  # left out where it would have to be compiled
        sys.exit(SUPPORTED)
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    from stoat_server.hosting.services.process import ServiceError

    os.environ["DJANGO_SETTINGS_MODULE"] = "stoat_server.settings"
    arguments = sys.argv[1:]
    try:
        django.setup()  # Django's own entry point would hide a bad setting behind "Unknown command"
        if arguments in (["--version"], ["version"]):
            print(f"stoat-server {__version__}")
        elif arguments in ([], ["-h"], ["--help"], ["help"]):
            _list_commands()
        else:
            execute_from_command_line(["stoat-server", *arguments])
    except (ServiceError, ImproperlyConfigured) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def own_commands() -> list[tuple[str, str]]:
    """The name of each of Stoat's commands, and its app."""
    from django.core.management import get_commands

    ours = ("stoat_server", "plans", "memories", "accounts", "streams")
    return [(name, app) for name, app in sorted(get_commands().items()) if app in ours]


def _list_commands() -> None:
    from django.core.management import load_command_class

    print("usage: stoat-server COMMAND [--help]\n")
    for name, app in own_commands():
        print(f"  {name:<16}{load_command_class(app, name).help.partition('. ')[0].rstrip('.')}")
    print("\nDjango's own commands, such as `check --deploy` and `shell`, work too.")
