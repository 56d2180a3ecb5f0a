"""Refit or cross-validate fusion's networks. Needs PyTorch, and a benchmark folder with corpus/ and dev/.

python -m tools.fit_fusion BENCH                                  # refit the shipped weights
python -m tools.fit_fusion BENCH --hold-out 1 3 --out fold1.npz   # without the first third of the owners; also 2 and 3
python -m tools.fit_fusion BENCH --score fold1.npz fold2.npz fold3.npz
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from locator.placing.fusion.networks import WEIGHTS, Networks
from tools.fit_fusion.lessons import corpus_lessons, library_lessons, tweet_lessons
from tools.fit_fusion.scoring import held_out_owners, report
from tools.fit_fusion.stages import Fitting


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bench", type=Path)
    parser.add_argument("--hold-out", type=int, nargs=2, metavar=("FOLD", "FOLDS"))
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--score", type=Path, nargs="+", metavar="WEIGHTS")
    options = parser.parse_args()
    if options.hold_out and options.out == WEIGHTS:
        parser.error("--hold-out needs --out")
    bench = options.bench
    with tempfile.TemporaryDirectory() as scratch:
        if options.score:
            report(bench, Path(scratch), [Networks(dict(np.load(path))) for path in options.score])
            return
        held_out = held_out_owners(bench, options.hold_out[0] - 1, options.hold_out[1]) if options.hold_out else []
        lessons = [*corpus_lessons(bench, Path(scratch)), *library_lessons(bench), *tweet_lessons(bench)]
        np.savez_compressed(options.out, **Fitting(lessons, held_out).run())


if __name__ == "__main__":
    main()
