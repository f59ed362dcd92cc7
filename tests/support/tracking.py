"""Shorthands for a project's tracker."""

import json
from pathlib import Path

import pytest

from .project import Project

SAMPLES = Path(__file__).parents[3] / "shared/samples/sudocode"
needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="The samples are not beside the project.")
ISSUES, SPECS = ".sudocode/issues.jsonl", ".sudocode/specs.jsonl"


def issue(project, title, *words):
    return project.json("issue create", title, *words)["id"]


def spec(project, title, *words):
    return project.json("spec create", title, *words)["id"]


def ready(project):
    return [each["id"] for each in project.json("ready")["issues"]]


def shown(project, name):
    return project.json("spec show" if name.startswith("s-") else "issue show", name)


def page_of(project, name):
    [file] = project.root.glob(f".sudocode/*/{name}*.md")
    return file


def row(name, **fields):
    usual = {"id": name, "uuid": f"uuid-{name}", "title": name, "content": "", "status": "open", "priority": 2}
    times = {"created_at": "2026-01-01 00:00:00", "updated_at": "2026-01-01 00:00:00"}
    return usual | times | {"relationships": [], "tags": []} | fields


def jsonl(*rows):
    return "".join(json.dumps(each) + "\n" for each in rows)


def write_many(root, name, done):
    for number in range(1000 if done else 3):
        issue(Project.at(root), f"{name} {number}")
        if done:
            with open(done, "a") as file:
                file.write(f"{name} {number}\n")
