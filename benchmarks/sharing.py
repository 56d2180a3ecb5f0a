"""Shows how much of a model two workers share, on Linux: python -m benchmarks.sharing"""

import multiprocessing
import re
import sys
import tempfile
from collections import Counter
from multiprocessing.synchronize import Barrier
from pathlib import Path

from benchmarks import generate
from locator.placing.estimator import estimate
from locator.placing.model import load_model
from locator.placing.settings import Settings
from locator.placing.training import train

MAPS = Path("/proc/self/smaps")
WORKERS = 2


def array_megabytes() -> Counter[str]:
    """Of the mapped array files: Size, Rss (in memory), Pss (this process's share of that) and so on."""
    sizes: Counter[str] = Counter()
    for mapping in re.split(r"\n(?=[0-9a-f]+-)", MAPS.read_text()):
        if mapping.partition("\n")[0].endswith(".npy"):
            sizes.update({name: int(size) for name, size in re.findall(r"(\w+): +(\d+) kB", mapping)})
    return Counter({name: size // 1024 for name, size in sizes.items()})


def work(folder: Path, seed: int, together: Barrier) -> None:
    model = load_model(folder)
    estimate(*generate.library(5_000, 10_000, seed=seed), model, Settings())
    together.wait(600)
    sizes = array_megabytes()
    together.wait(600)
    sys.stdout.write(
        f"worker {seed}: {sizes['Size']} MB of model and gazetteer mapped, {sizes['Rss']} MB in memory, "
        f"its share {sizes['Pss']} MB, copied {sizes['Anonymous']} MB\n"
    )


def build(folder: Path) -> None:
    train(generate.corpus(320_000, seed=1), folder)


if __name__ == "__main__" and MAPS.exists():
    with tempfile.TemporaryDirectory() as scratch:
        context, folder = multiprocessing.get_context("spawn"), Path(scratch) / "model"
        with context.Pool(1) as pool:  # or this process would hold a share too
            pool.apply(build, [folder])
        together = context.Barrier(WORKERS)
        workers = [context.Process(target=work, args=(folder, n + 1, together)) for n in range(WORKERS)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        sys.exit(any(worker.exitcode for worker in workers))
