"""Runs every benchmark, each in a process of its own: python -m benchmarks [NAME]..."""

import subprocess
import sys

from geoplace_web.cli import prepare_environment

NAMES = (
    "estimator",
    "starting",
    "sharing",
    "importing",
    "placing",
    "uploading",
    "pages",
    "exports",
    "evaluation",
    "load",
)


def main(names: list[str]) -> int:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"No benchmark is named {unknown.pop()}. There are: {', '.join(NAMES)}")
    prepare_environment()
    failures = 0
    for name in names or NAMES:
        print(f"\n== {name}", flush=True)
        failures += subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode != 0
    return failures


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
