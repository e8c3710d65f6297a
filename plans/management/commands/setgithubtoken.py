from plans.management.base import HostTokenCommand
from plans.observers.github import GITHUB


class Command(HostTokenCommand):
    help = "Stores, encrypted, the token with which a team's plans read GitHub. Reads it from standard input."
    host = GITHUB
