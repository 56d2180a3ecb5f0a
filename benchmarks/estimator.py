"""Times the commands that need no database, on generated files of two sizes: python -m benchmarks.estimator [PHOTOS]

The corpora have PHOTOS and ten times as many photos.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

MANAGE = Path(__file__).parent.parent / "manage.py"
LIBRARIES = (5_000, 50_000)


def write_inputs(folder: Path, corpus_size: int) -> None:
    import polars as pl

    from benchmarks import generate
    from locator.formats.writers.tables import write_photos, write_posts
    from locator.placing.model import builtin_model

    builtin_model()  # indexed once for a machine, and not part of any run
    tables = {f"corpus{size}": generate.corpus(size, seed=1) for size in (corpus_size, 10 * corpus_size)}
    for size in LIBRARIES:
        tables[f"photos{size}"], tables[f"posts{size}"] = generate.library(size, 2 * size, seed=2)
        generate.write_exports(folder / f"exports{size}", size, 2 * size, seed=2)
    photos = tables[f"photos{LIBRARIES[-1]}"]
    tables["one-moment"] = photos.with_columns(taken=pl.col("taken").max())
    tables["one-spot"] = photos.with_columns(pl.col("lat", "lon") * 0 + 45)
    for name, table in tables.items():
        with (folder / f"{name}.csv").open("wb") as file:
            (write_posts if name.startswith("posts") else write_photos)(table, file)


def command(folder: Path, line: str) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    environment = os.environ | {"GEOPLACE_DATA": str(folder / "data")}
    with tempfile.TemporaryFile() as log:
        streams = {"stdout": subprocess.DEVNULL, "stderr": log}
        process = subprocess.Popen([sys.executable, MANAGE, *line.split()], cwd=folder, env=environment, **streams)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(f"{line} failed: {log.read().decode()}")
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(folder: Path, corpus_size: int) -> Iterator[tuple[str, float, str]]:
    """Yields a name, seconds and a remark. Each case of a series is compared with the first."""
    # In another process, or its memory would count towards the commands' peaks.
    writer = multiprocessing.get_context("spawn").Process(target=write_inputs, args=(folder, corpus_size))
    writer.start()
    writer.join()
    small, large = LIBRARIES
    locate = f"locate --out out.csv posts{large}.csv"
    for series in (
        {f"train, {n:,} photos": f"train corpus{n}.csv --out model{n}" for n in (corpus_size, 10 * corpus_size)},
        {f"locate, {n:,} photos": f"locate --out out.csv posts{n}.csv photos{n}.csv" for n in (small, large)}
        | {
            "  all at one moment": f"{locate} one-moment.csv",
            "  all geotags at one spot": f"{locate} one-spot.csv",
            "  with the smaller trained model": f"{locate} photos{large}.csv --model model{corpus_size}",
            "  by the paper's method": f"{locate} photos{large}.csv --method paper",
        },
        {f"evaluate, {n:,} photos": f"evaluate --out report posts{n}.csv photos{n}.csv" for n in (small, large)},
        {f"convert, exports of {n:,} photos": f"convert exports{n} --to photos" for n in (small, large)},
    ):
        first = None
        for name, line in series.items():
            seconds, megabytes = command(folder, line)
            first = first or seconds
            yield name, seconds, f"{megabytes:5.0f} MB, {seconds / first:.1f} times the first"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, seconds, remark in measure(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 320_000):
            print(f"{name:40} {seconds:6.2f} s  {remark}", flush=True)
