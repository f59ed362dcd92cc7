"""Takes real bugs through `bugfix`, and runs each release's own regression test on the branch.

Usage: python benchmarks/real_bugs.py FOLDER [CASE ...] [--model NAME, and any other flag of `bugfix`]

Without `--model`, a script plays each role. Its edit is the release's own, so it shows retrieval and plumbing only.
"""

import json
import re
import shutil
import sys
import time
from collections import Counter
from itertools import chain, takewhile, zip_longest
from pathlib import Path
from typing import Any

from bug_cases import CASES, Bug, plant
from projects import run, sonarremedy
from scripted import ScriptedModel

from sonarremedy.tools.runners.commands import command_line

_EXCERPT = re.compile(r"^(\S+), from line (\d+)\n(`{3,}).*\n((?s:.*?))^\3$", re.MULTILINE)
_HIT = re.compile(r"^(?!tests?/)(\S+\.(?:py|js)):(\d+)(?: in (\S+))?: (.*)", re.MULTILINE)
_REPORT = re.compile(r"^The report:\n(`{3,}).*\n((?s:.*?))^\1$", re.MULTILINE)
_ROUNDS, _A_ROUND, _LONG_EXCERPT, _PAGE = 6, 6, 60, 150
_DECLINED = {"stewardship": {"declined": "It is particular to this bug."}}
_VERDICTS = {
    "architect": {"assessment": "APPROVED", **_DECLINED},
    "validator": {"result": "PASS"},
    "security": {"risk": "low"},
}


def served_lines(prompt: str) -> dict[tuple[str, int], str]:
    """By path and line number, which are counted from each excerpt's heading."""
    return {
        (path, number): line.rstrip()
        for path, first, _, code in _EXCERPT.findall(prompt)
        for number, line in enumerate(code.splitlines(), int(first))
    }


def next_lookups(prompt: str) -> list[dict[str, str]]:
    """One policy for every bug, which knows nothing but the prompt.

    It searches for the report's words, code-like and long ones first. Then it takes turns at the functions with the
    most hits, at what follows a long excerpt, and at the functions that the excerpts call.
    """
    words = dict.fromkeys(re.findall(r"[A-Za-z_]\w{3,}", _REPORT.search(prompt)[2]))
    words = sorted(words, key=lambda word: (not re.search(r"_|[a-z][A-Z]", word), -len(word)))[:_A_ROUND]
    hits = Counter(symbol.rpartition(".")[2] for _, _, symbol, _ in _HIT.findall(prompt) if symbol)
    excerpts = [(path, int(first), code) for path, first, _, code in _EXCERPT.findall(prompt)]
    ends = [(path, first + code.count("\n") - 1) for path, first, code in excerpts if code.count("\n") > _LONG_EXCERPT]
    leads = zip_longest(
        (("definition", name) for name, _ in hits.most_common()),
        (("lines", f"{path}:{end}-{end + _PAGE - 1}") for path, end in reversed(ends)),
        (("definition", name) for *_, code in excerpts for name in re.findall(r"(\w{4,})\(", code)),
    )
    wanted = dict.fromkeys(chain((("search", word) for word in words), filter(None, chain.from_iterable(leads))))
    needs = ({"kind": kind, "target": target} for kind, target in wanted)
    return [need for need in needs if json.dumps(need) not in prompt][:_A_ROUND]


class Team:
    """The investigator and the developer answer only once every line of the faulty function has been served."""

    def __init__(self, bug: Bug) -> None:
        self.bug, self.rounds = bug, Counter[str]()
        self.test_file = "tests/test_reported.py" if bug.case.python else "test/reported.js"

    def __call__(self, prompt: str) -> str:
        role = re.search(r"^You are the (\w+)", prompt, re.MULTILINE)[1]
        if role not in ("investigator", "developer"):
            return json.dumps(_VERDICTS.get(role, {}))
        if first := self._served_at(prompt):
            return json.dumps(self._diagnosis(first) if role == "investigator" else self._development())
        if self.rounds[role] == _ROUNDS:
            return "The faulty function was never served."
        self.rounds[role] += 1
        return json.dumps({"needs": next_lookups(prompt)})

    def _served_at(self, prompt: str) -> int | None:
        bug, served = self.bug, served_lines(prompt)
        function = "".join(bug.lines[index] for index in bug.function).rstrip().splitlines()
        starts = (number for path, number in served if path == bug.case.source)
        for start in starts:
            if all(served.get((bug.case.source, at)) == line.rstrip() for at, line in enumerate(function, start)):
                assert start == bug.function.start + 1, "A heading gives the wrong line."
                return start
        return None

    def _diagnosis(self, first: int) -> dict[str, Any]:
        bug, symptom = self.bug, self.bug.case.report.splitlines()[0]
        places = (lines.start - bug.function.start + first for lines, _ in bug.hunks if lines.start in bug.function)
        return {
            "root_cause": "The cited lines miss the reported case.",
            "files": [{"path": bug.case.source, "first": line, "last": line} for line in places],
            "approach": "Handle that case there.",
            "risk": "Low.",
            "missing_test": {"path": self.test_file, "description": "The reported case works.", "fails_with": symptom},
            **_DECLINED,
        }

    def _development(self) -> dict[str, Any]:
        case, source = self.bug.case, Path(self.bug.case.source)
        test = (
            f"from {source.parent} import {source.stem}\n\n\ndef test_reported():\n    {case.own_test}\n"
            if case.python
            else "var test = require('tape');\nvar parser = require('../');\n\n"
            f"test('test_reported', function (t) {{\n    {case.own_test}\n    t.end();\n}});\n"
        )
        edits = [
            {"path": case.source, "replacements": [self._replacement(*hunk) for hunk in self.bug.hunks]},
            {"path": self.test_file, "replacements": [{"old": "", "new": test}]},
        ]
        return {"summary": "Handle the reported case.", "test": "test_reported", "edits": edits, **_DECLINED}

    def _replacement(self, faulty: range, fixed: list[str]) -> dict[str, str]:
        """With as many of the lines above as make it match once."""
        lines, start = self.bug.lines, faulty.start
        while "".join(lines).count(old := "".join(lines[start : faulty.stop])) != 1:
            start -= 1
        return {"old": old, "new": "".join(lines[start : faulty.start] + fixed)}


def carry_through(bug: Bug, root: Path, flags: list[str]) -> Any:
    """Approves the diagnosis, and the diff if it is asked to."""
    copied = () if bug.case.python else ("--copy", "node_modules")
    check = command_line(bug.case.check())
    standing = sonarremedy(root, "bugfix", bug.case.report, "--check", check, *copied, *flags, "--execute")
    while (question := standing.get("question")) and question["about"] != "merge":
        standing = sonarremedy(root, "approve", question["id"])
    return standing


def verify(bug: Bug, root: Path, branch: str | None) -> dict[str, bool]:
    """Runs the tests in a clone, without the product's code."""
    case, clone = bug.case, root.with_name(f"{root.name}.verified")
    shutil.rmtree(clone, ignore_errors=True)
    run(root, "git", "clone", "--quiet", ".", str(clone))
    if not case.python:
        shutil.copytree(root / "node_modules", clone / "node_modules", symlinks=True)

    def passes(revision: str, restored: tuple[str, ...], *tests: str) -> bool:
        run(clone, "git", "checkout", "--quiet", "--force", f"origin/{revision}")
        for path in restored:
            shutil.copyfile(bug.release / path, clone / path)
        return run(clone, *case.check(*tests), check=False).returncode == 0

    return {
        # The suite passes without the regression test, so it is that test which fails.
        "regression_fails_at_base": passes("main", ()) and not passes("main", case.tests, *case.tests),
        "regression_passes_on_branch": bool(branch) and passes(branch, case.tests, *case.tests),
        "suite_passes_on_branch": bool(branch) and passes(branch, case.tests),
    }


def measure(name: str, folder: Path, flags: list[str]) -> dict[str, Any]:
    root = folder / ("bug-model-runs" if "--model" in flags else "bug-runs") / name
    bug = plant(CASES[name], folder / "releases", root)
    flags, started = [*flags, "--worktree-root", str(folder / "worktrees")], time.monotonic()
    if "--model" in flags:
        standing, figures = carry_through(bug, root, flags), {}
    else:
        with ScriptedModel(team := Team(bug)) as model:
            standing = carry_through(bug, root, [*model.flags, *flags])
        sizes = list(map(len, model.prompts))
        figures = {
            "lookup_rounds": {role: team.rounds[role] for role in ("investigator", "developer")},
            "largest_prompt_characters": max(sizes, default=0),
            "all_prompt_characters": sum(sizes),
        }
    return {
        "case": name,
        "seconds": round(time.monotonic() - started),
        **{key: standing.get(key) for key in ("status", "phase", "message", "branch", "spend")},
        "steps": [f"{step['phase']} {step['outcome']}" for step in standing.get("steps", [])],
        **figures,
        **verify(bug, root, standing.get("branch")),
    }


def main() -> None:
    folder, words = Path(sys.argv[1]).resolve(), sys.argv[2:]
    names = list(takewhile(CASES.__contains__, words))
    flags, fixed = words[len(names) :], 0
    for name in names or CASES:
        result = measure(name, folder, flags)
        fixed += result["regression_fails_at_base"] and result["regression_passes_on_branch"]
        print(json.dumps(result), flush=True)
    print(f"{fixed} of {len(names or CASES)} reached a branch that passes the release's regression test.")


if __name__ == "__main__":
    main()
