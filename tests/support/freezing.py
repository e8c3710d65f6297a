"""Stopping a process that we started, and its children, as a hung machine would."""

import signal
from contextlib import contextmanager, suppress

import psutil


@contextmanager
def frozen(child):
    parent = psutil.Process(child.pid)
    parent.suspend()
    processes = [parent, *parent.children()]

    def send(number):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    send(signal.SIGSTOP)
    try:
        yield
    finally:
        send(signal.SIGCONT)
