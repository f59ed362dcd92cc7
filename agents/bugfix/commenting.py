"""Tells the bug's issue of each phase, once."""

from ...core.errors import UserError
from ...prompts import render
from ...tools.hosting.github import LONGEST_BODY, Thread
from .desk import BugDesk

_LINKED = ("delivery", "merge")


def post_comments(desk: BugDesk) -> None:
    """One that fails is posted on a later turn, and holds no work up."""
    bug, session = desk.task, desk.session
    thread = Thread(bug.issue, issue=True)
    for number, step in enumerate(bug.steps if bug.issue else ()):
        if step.posted:
            continue
        marker = f"<!-- sonarremedy:bugfix:{session.run.id}-{int(session.run.created)}:{number} -->"
        try:
            # A killed process may have posted it.
            if not desk.issues.own_comment(thread, marker):
                body = render("bug-step", step=step, link=bug.pull_request_url if step.phase in _LINKED else "")
                desk.issues.write_comment(thread, None, f"{marker}\n{body}"[:LONGEST_BODY])
        except UserError as error:
            session.say(f"The issue was not told yet. {error}")
            return
        step.posted = True
        desk.save()
