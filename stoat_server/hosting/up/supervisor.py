"""Keeping the server's processes running until it is told to stop."""

import os
import signal
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Thread
from typing import NoReturn

from stoat_server.hosting.services.process import Child

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_STEADY_SECONDS = 20
_LONGEST_PAUSE_SECONDS = 15


def exit_on_signals() -> None:
    def stop(number: int, frame: object) -> NoReturn:
        for each in _STOP_SIGNALS:  # a second Ctrl-C must not cut the shutdown short
            signal.signal(each, signal.SIG_IGN)
        sys.exit(0)

    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)


def stop_with_parent() -> None:
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)

    Thread(target=watch, daemon=True).start()


@dataclass
class _Supervised:
    child: Child
    started_at: float = -_STEADY_SECONDS
    pause: float = 0
    restart_at: float | None = None

    def restart_if_dead(self, now: float) -> None:
        if self.child.pid:
            return
        if self.restart_at is None:
            steady = now - self.started_at >= _STEADY_SECONDS
            self.pause = 0 if steady else min(2 * self.pause or 1, _LONGEST_PAUSE_SECONDS)
            self.restart_at = now + self.pause
            log = f" Its log is {self.child.log}." if self.child.log else ""
            print(f"{self.child.name} stopped, and will be started again.{log}", file=sys.stderr)
        if now >= self.restart_at:
            self.child.launch()
            self.started_at, self.restart_at = now, None


def supervise(children: Sequence[Child]) -> NoReturn:
    """Restarts what dies: at once, or after a growing pause if it keeps dying."""
    supervised = [_Supervised(child) for child in children]
    while True:
        time.sleep(0.25)
        for each in supervised:
            each.restart_if_dead(time.monotonic())
