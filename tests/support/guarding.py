"""Edits for the guards to judge, written as diffs."""

from dataclasses import replace
from textwrap import dedent

import pytest

from sonarremedy.core.errors import Refusal
from sonarremedy.core.guards import FileEdit, check_guards, risks_of
from sonarremedy.core.languages.project import Project
from sonarremedy.core.model.finding import Finding
from sonarremedy.core.text.span import Span
from sonarremedy.skills import Skills

SKILLS = Skills()


def edit(path, finding, diff, files=(), **fields):
    """`finding` is a rule, a space and a message. A line of `diff` starts with -, + or |, and «» marks each span.

    `files` are the project's others.
    """
    lines = dedent(diff).strip("\n").split("\n")
    assert all(line[0] in "-+|" for line in lines)
    before, after = ("".join(f"{line[2:]}\n" for line in lines if line[0] in side) for side in ("-|", "+|"))
    rule, _, message = finding.partition(" ")
    findings = tuple(Finding(rule, message, path, span) for span in _spans(before) or [None])
    bodies = {name: _body(text) for name, text in {**dict(files), path: before}.items()}
    fields["project"] = Project(bodies, bodies.__getitem__)
    return FileEdit(path, _body(before), _body(after), findings, tuple(map(SKILLS.rule, findings)), **fields)


def _body(marked):
    return marked.replace("«", "").replace("»", "").encode()


def _spans(marked):
    places = [
        (marked.count("\n", 0, index) + 1, len(_body(marked[:index].rpartition("\n")[2])))
        for index, character in enumerate(marked)
        if character in "«»"
    ]
    return [Span(start[0], end[0], start[1], end[1]) for start, end in zip(places[::2], places[1::2], strict=True)]


def with_crlf(change):
    return replace(change, before=change.before.replace(b"\n", b"\r\n"), after=change.after.replace(b"\n", b"\r\n"))


def verdict(change):
    """`refused by GUARD: REASON`, `risky: REASONS` or `clean`. Line endings must make no difference."""
    verdicts = {_verdict(change), _verdict(with_crlf(change))}
    assert len(verdicts) == 1, verdicts
    return verdicts.pop()


def _verdict(change):
    try:
        check_guards(change)
    except Refusal as refusal:
        return f"refused by {refusal.code}: {refusal.reason}"
    risks = risks_of(change)
    return f"risky: {'; '.join(risk.text for risk in risks)}" if risks else "clean"


def case(name, expected, path, finding, diff, **fields):
    return pytest.param(edit(path, finding, diff, **fields), expected, id=name)


def good(path, finding, diff, **fields):
    return pytest.param(edit(path, finding, diff, **fields), id=f"{path} {finding.split()[0]}")
