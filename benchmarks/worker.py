"""Runs the waiting jobs of one kind as a worker that has just started, so that its peak memory is theirs."""

import json
import math
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Effort(NamedTuple):
    seconds: float
    processor: float
    peak_mb: float
    first_places: float  # seconds until the first estimates were saved

    def cost(self) -> str:
        return f"{self.processor:.1f} s of processor, {self.peak_mb:.0f} MB"


def in_new_worker(kind: str) -> Effort:
    command = [sys.executable, "-m", "benchmarks.worker", kind]
    return Effort(*json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))


def _work(kind: str) -> Effort:
    import django

    django.setup()
    from django.db.models.signals import post_save

    from geoplace_web.worker import warm_up
    from locator.models.estimates import Change
    from locator.services.jobs import queue, running

    warm_up()
    writes: list[float] = []
    post_save.connect(lambda **_: writes.append(time.perf_counter()), Change, weak=False)
    start, processor = time.perf_counter(), time.process_time()
    while job := queue.claim(queue.ready().filter(kind=kind), "benchmark"):
        running.run(job, raise_bugs=True)
    seconds, processor = time.perf_counter() - start, time.process_time() - processor
    status = Path("/proc/self/status")  # getrusage would start from the parent's peak
    peak_mb = int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024 if status.exists() else math.nan
    return Effort(seconds, processor, peak_mb, min(writes, default=math.nan) - start)


if __name__ == "__main__":
    print(json.dumps(_work(sys.argv[1])))
