"""Times the tracker's commands on 10,000 issues, each as a process of its own."""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from sonarremedy.core.tracker.rows import line_of, new_row

ISSUES = 10_000
RUNS = 11


def write_issues(root: Path, characters: int, open_share: float) -> None:
    """Seeded words, with a link from each issue to an earlier one. One link in five blocks."""
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnop", k=chance.randint(3, 9))) for _ in range(8000)]
    lines = []
    for number in range(ISSUES):
        row = new_row("issue", f"i-{number:05}", str(uuid.UUID(int=number)), " ".join(chance.choices(words, k=6)))
        row["content"] = " ".join(chance.choices(words, k=characters // 7))
        row["status"], row["priority"] = "open" if chance.random() < open_share else "closed", chance.randrange(5)
        kind, target = "depends-on" if number % 5 == 1 else "related", f"i-{chance.randrange(number or 1):05}"
        row["relationships"] = [
            {"from": row["id"], "from_type": "issue", "to": target, "to_type": "issue", "type": kind}
        ]
        lines.append(line_of(row) + b"\n")
    (root / ".sudocode").mkdir(exist_ok=True)
    (root / ".sudocode/issues.jsonl").write_bytes(b"".join(lines))


def seconds(root: Path, *words: str) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "sonarremedy.app", *words], cwd=root, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def median(measure: Callable[[], float], runs: int = RUNS) -> str:
    return f"{statistics.median(measure() for _ in range(runs)):.2f} s"


def measure(root: Path) -> dict[str, str]:
    def anew(*words: str) -> float:
        shutil.rmtree(root / ".sudocode/sonarremedy", ignore_errors=True)
        return seconds(root, *words)

    return {
        "file": f"{(root / '.sudocode/issues.jsonl').stat().st_size / 2**20:.0f} MB",
        "`ready`, with the cache to rebuild": median(lambda: anew("ready"), 5),
        "a search, with the cache and its word index to rebuild": median(
            lambda: anew("issue", "list", "--search", "abc"), 3
        ),
        "`--version`": median(lambda: seconds(root, "--version")),
        "`ready` beyond that": median(lambda: seconds(root, "ready") - seconds(root, "--version")),
        "`ready --json` beyond that": median(lambda: seconds(root, "ready", "--json") - seconds(root, "--version")),
        "`issue create`": median(lambda: seconds(root, "issue", "create", "One more"), 5),
    }


if __name__ == "__main__":
    for characters, open_share in ((400, 1.0), (3500, 0.1)):
        with tempfile.TemporaryDirectory() as folder:
            write_issues(Path(folder), characters, open_share)
            print(f"{characters} characters each, {open_share:.0%} open:", measure(Path(folder)), flush=True)
