"""Replays an outside agent's answers to a seeded sample of a real project's findings, under default review.

Usage: python benchmarks/outside_agent.py FOLDER NAME [--stop]

The answers are in `answers/NAME.toml`. Each names its findings as `file:line:column:rule`, and has `edits`, or `defer`
or `false` with a reason. `needs` are asked for first. `again` is the second attempt, after a refusal, and `drivers`
names the first and the second driver. `wanted` says that a careful engineer would fix a finding that was deferred all
the same. dd-plist has no sample: it gets all that `--sonar-local` leaves.
`--stop` carries the last run on, and ends at the first job that has no answer.
"""

import argparse
import json
import random
import re
import shutil
import sys
import tomllib
from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Any

import sonar_local
from projects import ESLINT, FOR_PAIRS, commit_all, fresh_copy, run, sonarremedy

from sonarremedy.tools.runners.commands import command_line

SAMPLE, SEED, MOST_ROUNDS = 100, 20, 12
_RULES = "E,W,F,A,ARG,B,BLE,C4,C90,EM,ERA,FBT,FLY,FURB,ISC,N,PERF,PIE,PL,PTH,RET,RSE,RUF,SIM,TRY,UP"
_RUFF = ("ruff", "check", "--isolated", "--no-cache", "--select", _RULES, "--line-length", "120")
ANALYZERS = {"tabulate": (*_RUFF, "--output-format", "json"), "superstruct": (*ESLINT[:-1], "src")}
PROJECTS = {name: (FOR_PAIRS | sonar_local.PROJECTS)[name] for name in (*ANALYZERS, "dd-plist")}
_TSC = ("node", "node_modules/typescript/bin/tsc", "--noEmit", "--project", "test/tsconfig.json")
_LINTERS = ("eslint@9.14.0", "eslint-plugin-sonarjs@2.0.4", "typescript-eslint@8.14.0", "@types/lodash@4.14.144")
_ESLINT_CONFIG = """const typescript = require("typescript-eslint");
module.exports = [
  ...typescript.configs.strictTypeChecked,
  ...typescript.configs.stylisticTypeChecked,
  require("eslint-plugin-sonarjs").configs.recommended,
  { languageOptions: { parserOptions: { project: true } }, linterOptions: { reportUnusedDisableDirectives: "off" } },
];
"""


def prepare(name: str, folder: Path, root: Path) -> None:
    shutil.rmtree(root, ignore_errors=True)
    fresh_copy(name, folder / "downloads", root, PROJECTS[name])
    if name == "superstruct" and not (root / "sonar.config.cjs").exists():
        run(root, "npm", "install", "--ignore-scripts", "--no-package-lock", "--save-dev", *_LINTERS)
        (root / "sonar.config.cjs").write_text(_ESLINT_CONFIG)
        commit_all(root)


def scan(name: str, root: Path) -> list[dict[str, Any]]:
    """The findings that the analyzer has no fix for, in Ruff's form."""
    found = json.loads(run(root, *ANALYZERS[name], check=False).stdout)
    if name == "superstruct":
        found = [
            {
                "filename": file["filePath"],
                "code": each["ruleId"],
                "message": each["message"],
                "location": {"row": each["line"], "column": each["column"]},
                "end_location": {"row": each["endLine"], "column": each["endColumn"]},
                "fix": each.get("fix"),
            }
            for file in found
            for each in file["messages"]
        ]
    return [
        each | {"filename": Path(each["filename"]).relative_to(root).as_posix()} for each in found if not each["fix"]
    ]


def key_of(finding: dict[str, Any]) -> str:
    place, rule = finding["location"], finding["code"].rpartition("/")[2]
    return f"{Path(finding['filename']).name}:{place['row']}:{place['column']}:{rule}"


def as_sarif(findings: list[dict[str, Any]]) -> str:
    def result(each: dict[str, Any]) -> dict[str, Any]:
        start, end = each["location"], each["end_location"]
        region = {"startLine": start["row"], "startColumn": start["column"]}
        region |= {"endLine": end["row"], "endColumn": end["column"]}
        place = {"physicalLocation": {"artifactLocation": {"uri": each["filename"]}, "region": region}}
        return {"ruleId": each["code"], "message": {"text": each["message"]}, "locations": [place]}

    runs = [{"tool": {"driver": {"name": "sample"}}, "results": list(map(result, findings))}]
    return json.dumps({"version": "2.1.0", "runs": runs})


class Agent:
    """Gives the recorded answers. It gives a finding up once it has no answer left that fits the job."""

    def __init__(self, name: str, root: Path, stop: bool) -> None:
        file = Path(__file__).parent / "answers" / f"{name}.toml"
        recorded = tomllib.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
        self.answers = {key: each for each in recorded.get("answer", ()) for key in each["findings"].split()}
        self._drivers: dict[str, str] = recorded.get("drivers", {})
        self._root, self._stop, self._notes = root, stop, root.with_suffix(".notes.json")
        notes: dict[str, Any] = json.loads(self._notes.read_bytes()) if self._notes.exists() else {}
        self.keys: dict[str, str] = notes.get("keys", {})
        """By the finding's id."""
        self._given = Counter[str](notes.get("given", {}))

    def answer(self, result: dict[str, Any]) -> list[str]:
        """Gives the jobs that it has no answer for."""
        report, lacking = sonarremedy(self._root, "report"), list[str]()
        left, fixes = ({each["id"]: each for each in report[part]} for part in ("left", "fixes"))
        for waiting in result["jobs"] or result["driver_jobs"]:
            job, given = json.loads(Path(waiting["job_path"]).read_bytes()), self._given.copy()
            if filled := self._edits(job, left) if result["jobs"] else self._driver(job, fixes[job["job_id"]]):
                proposal = json.dumps(job["proposal_template"] | filled)
                Path(waiting["proposal_path"]).write_text(proposal, encoding="utf-8")
            else:
                self._given = given
                lacking.append(waiting["job_path"])
        self._notes.write_text(json.dumps({"keys": self.keys, "given": self._given}))
        return lacking

    def _times(self, finding: str, what: str) -> int:
        self._given[f"{finding} {what}"] += 1
        return self._given[f"{finding} {what}"]

    def _driver(self, job: dict[str, Any], fix: dict[str, Any]) -> dict[str, Any] | None:
        answers = (self.answers.get(self.keys.get(each["id"]), {}) for each in fix["findings"])
        names = [each["drivers"][-1 if job["rejection"] else 0] for each in answers if "drivers" in each]
        return (
            {"driver": "\n".join(map(self._drivers.__getitem__, dict.fromkeys(names)))}
            if names or not (self._stop and self._drivers)
            else None
        )

    def _edits(self, job: dict[str, Any], left: dict[str, Any]) -> dict[str, Any] | None:
        for each in job["findings"]:
            place = f"{Path(job['path']).name}:{left[each['id']]['line']}:{each['column']}"
            self.keys.setdefault(each["id"], f"{place}:{re.split('[/:]', each['rule'])[-1]}")
        answers = {each["id"]: self.answers.get(self.keys[each["id"]], {}) for each in job["findings"]}
        asking = (
            answer["needs"] for each, answer in answers.items() if "needs" in answer and self._times(each, "needs") == 1
        )
        if needs := [need.partition(" ") for need in dict.fromkeys(chain.from_iterable(asking))]:
            return {"status": "needs_context", "needs": [{"kind": kind, "target": target} for kind, _, target in needs]}
        edits, declined = dict[str, str](), list[dict[str, Any]]()
        for finding, answer in answers.items():
            said = left[finding]["reason"]
            which = "again" if "was refused" in said and not said.startswith("its own fix") else "edits"
            if not answer.keys() & {which, "defer", "false"} and (self._stop or not answer):
                return None
            attempt = answer.get(which, [])
            fits = attempt and all(old.strip() in job["prompt"] for old, _ in attempt)
            if fits and self._times(finding, which) <= (1 if which == "again" else 2):
                edits |= dict(attempt)
            else:
                status, reason = "false_positive" if "false" in answer else "deferred", answer.get("false")
                declined.append(
                    {"findings": [finding], "status": status, "reason": reason or answer.get("defer", said)}
                )
        return {"edits": _by_file(job, edits), "declined": declined}


def _by_file(job: dict[str, Any], edits: dict[str, str]) -> list[dict[str, Any]]:
    """Each goes to the first file that shows its old text."""
    files = {each["path"]: each | {"replacements": []} for each in job["proposal_template"]["edits"]}
    for old, new in edits.items():
        path = next((each["path"] for each in job["regions"] if old.strip() in each["text"]), job["path"])
        files[path]["replacements"].append({"old": old, "new": new})
    return [each for path, each in files.items() if each["replacements"] or path == job["path"]]


def findings_in(name: str, root: Path) -> int:
    return len(scan(name, root)) if name in ANALYZERS else sonar_local.scan(PROJECTS[name], root).total()


def measure(name: str, folder: Path, stop: bool) -> None:
    root, sample = folder / name, folder / f"{name}.sarif"
    if not (stop and root.exists()):
        root.with_suffix(".notes.json").unlink(missing_ok=True)
        prepare(name, folder, root)
        if name in ANALYZERS:
            found = sorted(scan(name, root), key=key_of)
            sample.write_text(as_sarif(random.Random(SEED).sample(found, SAMPLE)), encoding="utf-8")
    checks = [PROJECTS[name].check, *[_TSC] * (name == "superstruct")]
    flags = (
        ["--export", sample, "--analyzer", command_line(ANALYZERS[name])] if name in ANALYZERS else ["--sonar-local"]
    )
    flags += [word for each in checks for word in ("--check", command_line(each))]
    flags += ["--copy", "node_modules"] * (name == "superstruct")
    agent, rounds = Agent(name, root, stop), 0
    while rounds < MOST_ROUNDS:
        result = sonarremedy(root, "recover", *flags, "--execute")
        if not (result["jobs"] or result["driver_jobs"]):
            break
        rounds += 1
        if (lacking := agent.answer(result)) and (stop or result["jobs"]):
            sys.exit("No answer for:\n" + "\n".join(lacking))
    print(json.dumps(tally(name, root, agent, checks) | {"rounds": rounds}, indent=2))


def tally(name: str, root: Path, agent: Agent, checks: list[tuple[str, ...]]) -> dict[str, object]:
    report = sonarremedy(root, "report")
    fixes = {each["id"]: each for each in report["fixes"]}
    left = {agent.keys[each["id"]]: each for each in report["left"] if each["id"] in agent.keys}
    wanted = [key for key, each in agent.answers.items() if each.get("wanted", "edits" in each)]
    lost = {
        key: "; ".join(fixes[each["fix"]]["risks"]) if each["fix"] else each["reason"]
        for key, each in left.items()
        if key in wanted
    }
    run(root, "git", "switch", "--detach", report["branch"])
    passed = all(run(root, *each, check=False).returncode == 0 for each in checks)
    after = findings_in(name, root)
    run(root, "git", "switch", "main")
    evidence = Counter(
        fix["evidence"][-1] for fix in fixes.values() if fix["state"] == "proven" for _ in fix["findings"]
    )
    return {
        "outcomes": report["findings"],
        "wanted": len(wanted),
        "landed": len(wanted) - len(lost),
        "evidence": evidence,
        "lost": lost,
        "checks pass": passed,
        "fewer findings in a fresh scan": findings_in(name, root) - after,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("name", choices=PROJECTS)
    parser.add_argument("--stop", action="store_true")
    arguments = parser.parse_args()
    measure(arguments.name, arguments.folder.resolve(), arguments.stop)
