"""`manage.py`, but a worker pauses when a job's progress reaches a trap, so that faults strike at a known moment."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path


def pause_at_traps():
    from django.conf import settings

    from locator.services.jobs import Context, workers

    traps, report, run = settings.DATA_DIR.parent / "traps", Context.progress, workers.run
    caught, ended = traps / f"caught {os.getpid()}", traps / f"ended {os.getpid()}"

    def pause_then_report(context, fraction, message=""):
        for trap in traps.glob(f"{context.job.kind} *"):
            if fraction >= float(trap.name.split()[1]):
                with suppress(FileNotFoundError):  # it has caught another worker
                    trap.rename(caught)
                    ended.unlink()
        while caught.exists():
            time.sleep(0.02)
        report(context, fraction, message)

    def run_then_tell(job):
        run(job)
        with suppress(FileNotFoundError):
            ended.touch()

    Context.progress, workers.run = pause_then_report, run_then_tell


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[2])
    from geoplace_web.cli import main

    main()
else:  # a worker, which multiprocessing starts by importing this file
    import django

    django.setup()
    pause_at_traps()
