"""Run by `up` as a program: migrates, makes the starter team, and prints the welcome."""

import sys

import django
from django.core.management import CommandError, call_command

if __name__ == "__main__":
    django.setup()
    from stoat_server.hosting.up.starter import ensure_starter_team
    from stoat_server.hosting.up.welcome import welcome

    try:
        call_command("migrate", verbosity=0)
    except CommandError as error:
        sys.exit(str(error))
    ensure_starter_team()
    print(*welcome(), sep="\n")
