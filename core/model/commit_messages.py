"""Commit messages. Their trailers name the findings."""

import re
from collections.abc import Mapping, Sequence

from ..errors import UsageError
from ..text.escaping import inert
from ..text.wording import count, one_line
from .entry import Entry
from .fix import Fix, by_path

_LISTED = 20
_BLANK = re.compile(r"\{(\w+)\}")
_BLANKS = ("subject", "body", "rules", "paths", "count", "run")
RUN_TRAILER = "SonarRemedy-Run"
FINDING_TRAILER = "SonarRemedy-Finding"


def subject(fixes: Sequence[Fix]) -> str:
    rules = list(dict.fromkeys(rule for fix in fixes for rule in fix.rules))
    paths = list(dict.fromkeys(path for fix in fixes for path in fix.paths))
    what = ", ".join(rules) if len(rules) <= 3 else count(sum(len(fix.findings) for fix in fixes), "finding")
    return inert(one_line(f"Fix {what} in {paths[0] if len(paths) == 1 else count(len(paths), 'file')}", 200))


def check_template(template: str) -> None:
    if unknown := set(_BLANK.findall(template)) - set(_BLANKS):
        known = ", ".join(f"{{{name}}}" for name in _BLANKS)
        raise UsageError(f"--commit-message has {{{min(unknown)}}}. It may use {known}.")


def commit_message(run: str, fixes: Sequence[Fix], entries: Sequence[Entry], template: str | None = None) -> str:
    """The trailers follow any template."""
    messages = list(dict.fromkeys(one_line(entry.finding.message, 200) for entry in entries))
    shared = [name for name in fixes[0].evidence if all(name in fix.evidence for fix in fixes)]
    trailers = [
        f"{RUN_TRAILER}: {run}",
        *(f"{FINDING_TRAILER}: {_name(entry)}" for entry in entries),
        f"SonarRemedy-Evidence: {', '.join(shared) or 'none'}",
    ]
    values = {
        "subject": subject(fixes),
        "body": "\n".join(f"- {inert(text)}" for text in messages[:_LISTED]),
        "rules": one_line(", ".join(dict.fromkeys(rule for fix in fixes for rule in fix.rules)), 200),
        "paths": one_line(", ".join(by_path(fixes)), 200),
        "count": str(len(entries)),
        "run": run,
    }
    return filled(template, values, trailers)


def filled(template: str | None, values: Mapping[str, str], trailers: Sequence[str]) -> str:
    """The subject and the body must be inert already, since they may hold references that are meant."""
    values = {**values, **{name: inert(" ".join(values[name].split())) for name in ("rules", "paths")}}
    text = _BLANK.sub(lambda blank: values[blank[1]], (template or "{subject}\n\n{body}").replace("\\n", "\n"))
    return "\n".join([text.strip(), "", *trailers, ""])


def _name(entry: Entry) -> str:
    finding = entry.finding
    return inert(one_line(f"{finding.key or entry.id} {finding.rule} {finding.path}:{entry.line}", 500))
