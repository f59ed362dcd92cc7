"""What the sandbox adds to a recovery of boltons, and to one command.

Usage: python benchmarks/sandbox.py FOLDER [PAIRS]
"""

import asyncio
import json
import os
import shutil
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from projects import PROJECTS, fresh_copy, sonarremedy

from sonarremedy.tools.runners.choice import RUNNERS, best_runner
from sonarremedy.tools.runners.runner import Access, Launch, Runner

STARTS = 20


def processor_seconds() -> float:
    return sum(os.times()[:4])


def recover(folder: Path, flags: list[str]) -> dict[str, float]:
    root = folder / "runs" / ("without" if flags else "with") / "boltons"
    shutil.rmtree(root, ignore_errors=True)
    fresh_copy("boltons", folder / "downloads", root)
    started, used = time.monotonic(), processor_seconds()
    sonarremedy(root, "recover", *PROJECTS["boltons"].flags, "--review", "none", "--execute", *flags)
    spent = {"wall": round(time.monotonic() - started, 1), "cpu": round(processor_seconds() - used, 1)}
    report = sonarremedy(root, "report")
    return spent | {"fixed": report["findings"]["fixed"], "check runs": report["check_runs"]}


def start_milliseconds(runner: Runner, folder: Path) -> float:
    launch, used = Launch(["true"], folder, dict(os.environ), 60, Access((folder,))), processor_seconds()
    for _ in range(STARTS):
        assert asyncio.run(runner.run(launch)).code == 0
    return 1000 * (processor_seconds() - used) / STARTS


def main() -> None:
    folder, pairs = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 3
    folder.mkdir(parents=True, exist_ok=True)
    starts = {each.name: round(start_milliseconds(each, folder)) for each in RUNNERS if not each.obstacle()}
    print(json.dumps({"in use": best_runner().name, "CPU ms to start a command": starts}), flush=True)
    shutil.rmtree(fresh_copy("boltons", folder / "downloads", folder / "downloaded"))
    # Side by side, so that both meet the same load.
    with ProcessPoolExecutor(2) as pool:
        runs = [list(pool.map(recover, [folder] * 2, ([], ["--no-sandbox"]))) for _ in range(pairs)]
    ratios = {key: statistics.median(on[key] / off[key] for on, off in runs) for key in ("wall", "cpu")}
    print(json.dumps({"with, then without": runs, "ratios": ratios}))


if __name__ == "__main__":
    main()
