from argparse import ArgumentParser, Namespace
from pathlib import Path

from stoat_client import rendering
from stoat_client.commands import Run
from stoat_client.connection import Server
from stoat_client.feed import follow
from stoat_client.git import checked_repository, find_checkout
from stoat_client.output import say, say_json


def watch(parser: ArgumentParser) -> Run:
    parser.add_argument("--after", type=int, metavar="N", help="start past this position (default: now)")
    parser.add_argument(
        "--repository", metavar="R", help="only this repository's events, and the whole team's"
    )
    parser.add_argument("--plan", help="only this plan's events, and the whole team's")
    parser.add_argument("--type", action="append", help="such as MemoryRecorded; may be repeated")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")

    def run(options: Namespace) -> None:
        repository = options.repository and checked_repository(options.repository)
        server = Server.of(find_checkout(Path.cwd()), repository=repository)
        after = server.call("status")["position"] if options.after is None else options.after
        for event in follow(
            server, after, {"repository": repository, "plan": options.plan, "type": options.type}
        ):
            if options.json:
                say_json(event, indent=None)
            else:
                say(f"{event['position']:>6}  {rendering.event(event)}")

    return run
