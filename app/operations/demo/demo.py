"""A whole recovery in a scratch repository. The demo gives the answers that a person would."""

import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ....tools.git.command import Git
from ....tools.runners.commands import command_line
from ...results.details import FindingDetail
from ...results.report import Report
from ...results.summary import Summary
from ..common.observer import Observer
from ..common.place import Place
from ..recovery.answers import Selection, carry_out_answers, leave_answer
from ..recovery.recover import Request, recover
from ..status.report import report
from ..status.summary import status
from .shop import FOR_A_MODEL, SHOP


class Demo(Summary):
    repo: str
    story: dict[str, list[str]]


def run_demo(flags: Mapping[str, Any], observer: Observer) -> Demo:
    scratch = Path(tempfile.mkdtemp(prefix="sonarremedy-demo-")).resolve()
    place = _repository(scratch / "shop", SHOP | (FOR_A_MODEL if flags.get("model") else {}))
    observer.say(f"Made a small project in {place.checkout.root}")
    check = command_line([sys.executable, "-m", "unittest"])
    own = {"check": [check], "worktree_root": str(scratch / "worktrees")}
    recover(place, Request(flags, only=own), observer)
    unanswered = report(place)
    _answer(place, unanswered, observer)
    return Demo(**dict(status(place)), repo=str(place.checkout.root), story=_story(unanswered))


def _repository(root: Path, files: Mapping[str, str]) -> Place:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    git = Git(root)
    git.run("init", "--quiet", "--initial-branch=main")
    for key, value in {"user.name": "Demo", "user.email": "demo@example.com", "commit.gpgSign": "false"}.items():
        git.run("config", key, value)
    git.run("add", "--force", ".")
    git.run("commit", "--quiet", "--message", "Open the shop")
    return Place.find(root)


def _unfixable(result: Report) -> list[FindingDetail]:
    return [each for each in result.left if each.rule == "E711" and not each.fix]


def _answer(place: Place, result: Report, observer: Observer) -> None:
    """Only Ruff's fixes are known in advance, so a model's parked fix is left for the person."""
    answered = 0
    if parked := [fix.id for fix in result.fixes if fix.state == "parked" and fix.origin != "model"]:
        answered += leave_answer(place, "approve", Selection(tuple(parked)))[1]
    if unfixable := tuple(each.id for each in _unfixable(result)):
        answered += leave_answer(place, "dismiss", Selection(unfixable), "the comparison builds SQL")[1]
    carry_out_answers(place, str(result.run), observer, answered)


def _story(result: Report) -> dict[str, list[str]]:
    def told(state: str) -> list[str]:
        return [
            f"{each.place}  {each.rule}  {fix.risks[0] if state == 'parked' else each.message}"
            for fix in result.fixes
            for each in fix.findings
            if fix.state == state
        ]

    story = {
        "Fixed: the tests pass, and Ruff no longer reports these": told("proven"),
        "Proven but risky, so parked for a person (the demo approves Ruff's)": told("parked"),
        "Not kept (the demo dismisses this false alarm)": [
            f"{each.place}  {each.rule}  {each.reason}" for each in _unfixable(result)
        ],
    }
    return {heading: lines for heading, lines in story.items() if lines}
