"""Whatever an answer holds, the guards give a verdict. A crash would stop the whole run."""

import random
import re
from typing import get_args

import pytest

from sonarremedy.core.errors import Refusal
from sonarremedy.core.guards import FileEdit, check_guards, risks_of
from sonarremedy.core.languages.project import Project
from sonarremedy.core.model.finding import Finding
from sonarremedy.core.model.job import JobKind
from sonarremedy.core.model.rule import Aspect, Rule
from sonarremedy.core.text.span import Span
from support.probing import PROGRAMS

FILES = {
    "a.py": "shapes.py.txt",
    "a.js": "shapes.js",
    "a.ts": "shapes.ts",
    "ATest.java": "Shapes.java",
    "A.cs": "Shapes.cs",
    "a_test.go": "shapes.go",
    "A.kt": "Shapes.java",
}
ODD = [b"", b"\xff", b"\0", b"\r", b"\n", b'"%s" % ()', b'f"{}"', b"# noqa\n", b"(", b"const "]


def scrambled(chance, body):
    parts = chance.choice([body.splitlines(keepends=True), re.findall(rb"\w+|\W", body)])
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(parts) + 1)
        parts[at : at + chance.choice([0, 1, 1, 4, 9999])] = chance.sample(chance.choice([parts + ODD, ODD]), 1)
    return b"".join(parts)


def any_change(chance, path, body):
    before = chance.choice([body, body, body, scrambled(chance, body), b""])
    line = chance.randint(1, before.count(b"\n") + 3)
    span = chance.choice([None, Span(line, line), Span(line, line + 2, 4, 9), Span(line, line, 300, None)])
    rule = Rule(explains=frozenset(chance.sample(get_args(Aspect), chance.choice([0, 2]))))
    findings = (Finding("X1", "Rename the unused `x`", path, span),)
    files = {path: before, "setup.py": b"python_requires='>=2.7'", "package.json": b'"engines": {"node": "4"}'}
    project, kind = Project(files, files.__getitem__), chance.choice(get_args(JobKind))
    return FileEdit(path, before, scrambled(chance, before), findings, (rule,), job_kind=kind, project=project)


@pytest.mark.parametrize("path", FILES)
def test_every_edit_gets_a_verdict_in_lines(path):
    chance, body = random.Random(3), (PROGRAMS / FILES[path]).read_bytes()
    for _ in range(150):
        change = any_change(chance, path, body)
        reasons = [risk.text for risk in risks_of(change)]
        try:
            check_guards(change)
        except Refusal as refusal:
            reasons.append(refusal.reason)
        assert all(len(reason.splitlines()) == 1 for reason in reasons)
