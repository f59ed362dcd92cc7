"""Has a real model attempt one real finding of each rule, chosen by a seed, and prints each edit that passed.

Usage: python benchmarks/real_model.py FOLDER PROJECT --model NAME [any other flag of `recover`]
"""

import json
import random
import shutil
import sys
from collections import defaultdict
from pathlib import Path

from projects import PROJECTS, RUFF, fresh_copy, run

from sonarremedy.tools.runners.commands import command_line

WITHOUT_FIXES = (*RUFF, "--unfixable", "ALL", "--output-format", "json")


def sample(root: Path) -> list[object]:
    by_rule = defaultdict(list)
    for finding in json.loads(run(root, *WITHOUT_FIXES, check=False).stdout):
        if Path(finding["filename"]).relative_to(root).parts[0] == root.name.replace("-", "_"):
            by_rule[finding["code"]].append(finding)
    chance = random.Random(1)
    return [chance.choice(found) for found in by_rule.values()]


def main() -> None:
    folder, name, flags = Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3:]
    root, export = folder / "model-runs" / name, folder / f"{name}.sample.json"
    shutil.rmtree(root, ignore_errors=True)
    fresh_copy(name, folder / "downloads", root)
    export.write_text(json.dumps(sample(root)), encoding="utf-8")
    command = (sys.executable, "-m", "sonarremedy.app")
    sources = ("--export", str(export), "--analyzer", command_line(WITHOUT_FIXES))
    check = ("--check", command_line(PROJECTS[name].check))
    print(run(root, *command, "recover", *sources, *check, *flags, "--execute", check=False).stdout)
    print(run(root, *command, "report", "--format", "markdown").stdout)


if __name__ == "__main__":
    main()
