import multiprocessing
import threading
import time

import pytest

from geoplace_web import supervisor


def idle(name, quick_only):
    time.sleep(60)


def test_a_stop_while_the_workers_are_starting_leaves_none_behind(monkeypatch):
    monkeypatch.setattr(supervisor.worker, "main", idle)
    monkeypatch.setattr(supervisor, "_hand_on", lambda name, crashed: None)
    before, start = set(multiprocessing.active_children()), threading.Thread.start

    def interrupted_start(thread):
        start(thread)
        while not set(multiprocessing.active_children()) - before:
            time.sleep(0.01)
        raise KeyboardInterrupt

    monkeypatch.setattr(threading.Thread, "start", interrupted_start)
    with pytest.raises(KeyboardInterrupt), supervisor.Supervisor(1):
        pass
    assert set(multiprocessing.active_children()) == before
