"""Stoat as a company runs it: separate processes over a shared Postgres and Redis."""

import secrets
from contextlib import ExitStack

from stoat_server.hosting.services.process import LOOPBACK, free_port
from stoat_server.hosting.up.scratch import ScratchCommands

COMMANDS = {"web": ["web"], "worker": ["worker"], "scheduler": ["scheduler"]}


class Cluster(ScratchCommands):
    def __init__(self, folder, database_url, redis_url, **variables):
        super().__init__(
            folder,
            STOAT_DATABASE_URL=database_url,
            STOAT_REDIS_URL=redis_url,
            **{"STOAT_SECRET_KEY": secrets.token_hex(32), **variables},
        )

    def start(self, webs, workers, commands=COMMANDS):
        """Returns what stops it, for a `with` statement."""
        self.ports = [free_port() for _ in range(webs)]
        self.urls = [f"http://{LOOPBACK}:{port}" for port in self.ports]
        self.webs = [self.child(f"web-{n}", *commands["web"], port=port) for n, port in enumerate(self.ports)]
        self.workers = [self.child(f"worker-{n}", *commands["worker"]) for n in range(workers)]
        self.scheduler = self.child("scheduler", *commands["scheduler"])
        self.children = [*self.webs, *self.workers, self.scheduler]
        with ExitStack() as running:
            for child in self.children:
                running.callback(child.stop)
                child.launch()
            for web in self.webs:
                web.wait_until_ready()
            return running.pop_all()

    def logs(self):
        return "".join(child.log.read_text() for child in self.children)
