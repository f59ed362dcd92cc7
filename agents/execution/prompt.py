"""An execution's prompt: its issue, with specs and feedback, through a template that the team can edit."""

import re
from pathlib import Path

from ...core.errors import UsageError
from ...core.tracker.rows import Row, listed
from ...prompts import built_in, own_template, render
from ...tools.store.folder import OWN_FOLDER, PROMPTS
from ...tools.tracker.feedback import feedback_on
from ...tools.tracker.reading import Tracker

BUILT_IN = ("issue", "follow-up")
_SPECS = 5
_LONGEST_SPEC = 20_000
_ANCESTORS = 10


def context_of(tracker: Tracker, name: str) -> Row:
    """A parent's specs hold for its children."""
    lineage = [tracker.get(name, "issue")]
    while len(lineage) < _ANCESTORS and (above := tracker.find(lineage[-1].get("parent_id") or "")):
        lineage.append(above[1])
    edges = sorted(
        (e for row in lineage for e in listed(row, "relationships")), key=lambda e: e["type"] != "implements"
    )
    linked = [*(edge["to"] for edge in edges), *(source for source, _ in tracker.incoming(name))]
    specs = [found[1] for found in map(tracker.find, dict.fromkeys(linked)) if found and found[0] == "spec"][:_SPECS]
    said = [
        each for row in (lineage[0], *specs) for each in feedback_on(tracker, row["id"]) if not each.get("dismissed")
    ]
    return {
        "issue": {"content": "", **lineage[0]},
        "specs": [spec | {"content": (spec.get("content") or "")[:_LONGEST_SPEC]} for spec in specs],
        "feedback": [{"anchor": None, "feedback_type": "comment", "content": ""} | each for each in said],
    }


def template_file(project: Path, name: str) -> Path:
    if not re.fullmatch(r"\w[\w-]{0,60}", name):
        raise UsageError("A template's name has only letters, digits and dashes.")
    return project / OWN_FOLDER / PROMPTS / f"{name}.md.jinja"


def prompt_for(project: Path, template: str, values: Row) -> str:
    if own := own_template(file := template_file(project, template)):
        return own(values)
    if template not in BUILT_IN:
        raise UsageError(f"There is no template {file}. `sonarremedy execution templates --execute` writes ours there.")
    return render(f"executions/{template}", **values)


def built_in_template(name: str) -> str:
    return built_in(f"executions/{name}")
