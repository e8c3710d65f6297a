from argparse import ArgumentParser
from typing import Any

from accounts.actions.addresses import change_address
from accounts.management.base import OperatorCommand
from accounts.queries import find_person


class Command(OperatorCommand):
    help = "Change a person's address, in all their teams. The new one counts as proved."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", metavar="EMAIL")
        parser.add_argument("new_email", metavar="NEW_EMAIL")

    def handle(self, *args: Any, email: str, new_email: str, **options: Any) -> None:
        person = find_person(email)
        change_address(person, new_email, proved=True, by_operator=True)
        self.stdout.write(f"Their address is now {person.email}.")
        if person.last_login is None:  # their unused links have just ended
            self.write_link(person.email)
