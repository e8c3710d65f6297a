from argparse import ArgumentParser

from plans.management.commands import sethosttoken
from plans.observers.github import GITHUB


class Command(sethosttoken.Command):
    help = "Short for `sethosttoken TEAM github`."

    def add_host_argument(self, parser: ArgumentParser) -> None:
        parser.set_defaults(host=GITHUB.name)
