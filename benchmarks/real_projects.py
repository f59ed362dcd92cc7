"""Recovers real projects with no model, then checks every claim without the product's own code.

Usage: python benchmarks/real_projects.py FOLDER [NAME ...] [--review none|risky]
"""

import argparse
import json
import shutil
import sys
import time
from collections import Counter
from pathlib import Path

from projects import ESLINT, PROJECTS, RUFF, Project, fresh_copy, run


def scan(project: Project, root: Path) -> list[tuple[str, str, int, bool]]:
    """Each finding's path, rule and line, and whether the analyzer has a safe fix for it."""
    if project.python:
        found = json.loads(run(root, *RUFF, "--output-format", "json", check=False).stdout)
        rows = [
            (
                each["filename"],
                each["code"],
                each["location"]["row"],
                (each["fix"] or {}).get("applicability") == "safe",
            )
            for each in found
        ]
    else:
        files = json.loads(run(root, *ESLINT, check=False).stdout)
        rows = [
            (f["filePath"], m["ruleId"], m["line"], "fix" in m) for f in files for m in f["messages"] if m["ruleId"]
        ]
    return [(Path(path).relative_to(root).as_posix(), *rest) for path, *rest in rows]


def measure(name: str, folder: Path, review: str) -> dict[str, object]:
    project, root = PROJECTS[name], folder / "runs" / name
    shutil.rmtree(root, ignore_errors=True)
    fresh_copy(name, folder / "downloads", root)
    before = scan(project, root)
    command = (sys.executable, "-m", "sonarremedy.app")
    started = time.monotonic()
    done = run(root, *command, "recover", *project.flags, "--review", review, "--execute", check=False)
    seconds = time.monotonic() - started
    (folder / f"{name}.log").write_text(done.stderr + done.stdout, encoding="utf-8")
    report = json.loads(run(root, *command, "report", "--json").stdout)
    run(root, "git", "switch", "--detach", report["branch"])
    left = Counter((each["path"], each["rule"], each["line"]) for each in report["left"])
    claimed_left = Counter((path, rule) for path, rule, _ in left.elements())
    really_left = Counter((path, rule) for path, rule, *_ in scan(project, root))
    unsafe = Counter(each[:3] for each in before if not each[3])
    safe = sum(each[3] for each in before)
    result = {
        "findings": len(before),
        "counted": report["findings"]["total"],
        "fixed": report["findings"]["fixed"],
        "safely fixable": safe,
        "of those, fixed": safe - (left - unsafe).total(),
        "proven fixes": len(report["fixes"]),
        "parked": report["parked"],
        "commits": int(run(root, "git", "rev-list", "--count", "main..HEAD").stdout),
        "refused": report["refusals"],
        "false claims": (really_left - claimed_left).total(),
        "tests pass": run(root, *project.check, check=False).returncode == 0,
        "check runs": report["check_runs"],
        "seconds": round(seconds),
    }
    run(root, "git", "switch", "main")
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=list(PROJECTS))
    parser.add_argument("--review", default="risky")
    arguments = parser.parse_args()
    for name in arguments.names:
        print(name, json.dumps(measure(name, arguments.folder.resolve(), arguments.review)), flush=True)


if __name__ == "__main__":
    main()
