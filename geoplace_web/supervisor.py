"""Keeps a host's worker processes running."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
from multiprocessing.process import BaseProcess
from types import TracebackType
from typing import Self

from django.db import Error, connection

from geoplace_web import worker
from locator.services.jobs.workers import worker_ended

logger = logging.getLogger(__name__)


def default_worker_count() -> int:
    """Each worker uses several cores for its arrays."""
    return min(max((os.cpu_count() or 1) // 2, 1), 4)


def exit_on_sigterm() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))


class Supervisor:
    """Runs `count` workers for any job and one more that is kept free for quick jobs, and restarts those that die."""

    def __init__(self, count: int, group: str = "") -> None:
        group = group or f"{socket.gethostname()}-{os.getpid()}"
        self._quick_only = {f"{number + 1}@{group}": False for number in range(count)} | {f"quick@{group}": True}
        self._processes: dict[str, BaseProcess] = {}
        self._stopping, self._launching = threading.Event(), threading.Lock()

    def __enter__(self) -> Self:
        try:
            threading.Thread(target=self._watch, daemon=True).start()
        except BaseException:  # a signal here would skip __exit__, and Python would wait for the workers for ever
            self._stop()
            raise
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._stop()

    def _stop(self) -> None:
        with self._launching:
            self._stopping.set()
        # Jobs are made to be killed, so there is nothing to wait for.
        for process in self._processes.values():
            process.kill()
        for name, process in self._processes.items():
            process.join()
            _hand_on(name, crashed=False)

    def _watch(self) -> None:
        for name in self._quick_only:
            self._launch(name)
        while not self._stopping.wait(0.5):
            for name, process in list(self._processes.items()):
                if process.exitcode is not None and not self._stopping.wait(0.5):
                    logger.warning("Worker %s ended with code %s. Starting it again.", name, process.exitcode)
                    self._launch(name)

    def _launch(self, name: str) -> None:
        process = multiprocessing.get_context("spawn").Process(target=worker.main, args=(name, self._quick_only[name]))
        with self._launching:
            if not self._stopping.is_set():
                _hand_on(name, crashed=True)  # a job still under this name was running when its worker died
                process.start()
                self._processes[name] = process


def _hand_on(name: str, *, crashed: bool) -> None:
    try:
        worker_ended(name, crashed=crashed)
    except Error:
        logger.warning("The database does not answer. Any job of worker %s will wait for its lease to end.", name)
    finally:
        connection.close()
