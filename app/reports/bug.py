"""A bug fix's report. Its phases read as they do on the issue."""

from typing import Literal

from ...core.text.wording import printable
from ...prompts import code_span, fenced, render
from ..results.bug import BugStatus
from .documents import templates
from .phrases import diff_lines


def bug_report(bug: BugStatus, form: Literal["table", "markdown", "json", "html"]) -> str:
    if form == "json":
        return bug.model_dump_json(ensure_ascii=True) + "\n"
    if form == "html":
        return templates(form).get_template("bug.html.jinja").render(bug=bug, diff_lines=diff_lines)
    head = [f"# Bug fix {bug.run}: {bug.status.replace('_', ' ')}", code_span(bug.title), fenced(bug.message, "text")]
    steps = [render("bug-step", step=step, link="") for step in bug.steps]
    last = [
        f"## {'The fix' if bug.branch else 'The last edit, which has not passed'}",
        fenced(bug.diff.rstrip(), "diff"),
    ]
    return printable("\n\n".join([*head, *steps, *last * bool(bug.diff)])) + "\n"
