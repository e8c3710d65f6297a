"""What a run shows: lines as things happen and, in a terminal, a live table of workers below them."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

from rich.console import Console
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from stoat_client.output import say, say_json
from stoat_client.runner.jobs import Job
from stoat_common.text import one_line, visible

_WIDTH_FOR_TITLES = 60


class Display:
    def __init__(self, plan: str, *, as_json: bool) -> None:
        self._plan, self._as_json = plan, as_json
        self._console = Console(markup=False, emoji=False, highlight=False)
        self._is_live = sys.stdout.isatty() and self._console.is_interactive and not as_json

    def show(self, node: str | None, line: str) -> None:
        """A line about a node, or about the whole run."""
        self.write(f"{node or self._plan}{':' if node else ''} {line}", node=node, message=line)

    def write(self, text: str, **fields: object) -> None:
        with suppress(OSError):  # a terminal that has gone must not keep the claims from being released
            if self._as_json:
                say_json({"plan": self._plan, "node": None, "message": text, **fields}, indent=None)
            elif self._is_live:
                self._console.print(visible(text), soft_wrap=True)
            else:
                say(text)

    @contextmanager
    def showing_workers(self, jobs: Callable[[], Sequence[Job]]) -> Iterator[None]:
        live = Live(
            console=self._console,
            get_renderable=lambda: self._table(jobs()),
            transient=True,
            redirect_stderr=sys.stderr.isatty(),
        )
        if self._is_live:
            live.start()
        try:
            yield
        finally:
            with suppress(OSError):
                live.stop()

    def _table(self, jobs: Sequence[Job]) -> Table:
        width = self._console.width - len("^C ")  # if that echo wrapped, a row would be left on the screen
        has_titles = width >= _WIDTH_FOR_TITLES
        table = Table(
            Column("Node", style="bold", no_wrap=True, max_width=width // 3),
            Column("State", no_wrap=True),
            Column("Time", justify="right", no_wrap=True),
            *([Column("Title", style="dim", no_wrap=True, ratio=1)] if has_titles else []),
            box=None,
            pad_edge=False,
            width=width if has_titles else None,
            show_header=bool(jobs),
        )
        for job in jobs:
            elapsed = timedelta(seconds=int(time.monotonic() - job.started_at))
            cells = [job.key, job.state, str(elapsed), one_line(job.title)]
            table.add_row(*map(Text, cells[: len(table.columns)]))
        return table
