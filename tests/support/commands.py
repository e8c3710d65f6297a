"""The operator's commands, in this process."""

from io import StringIO

from django.core.management import call_command


def printed(*command):
    call_command(*command, stdout=(output := StringIO()))
    return output.getvalue()
