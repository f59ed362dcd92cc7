"""Finds the commit and the lines at which Sonar first reported each issue that it still keeps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from ...core.editing.line_tracking import flagged_lines
from ...core.model.fix import short_id
from ...core.model.records import Flagged
from ...tools.git.checkout import Checkout
from ...tools.git.revision import Revision
from ...tools.reports.locating import Placer
from ...tools.reports.reported import ReportedFinding
from ...tools.sonar.projects import Analysis

_SAME_MOMENT = 1
_LATER_ANALYSES_TRIED = 30


def flagged_at(checkout: Checkout, commit: str, issues: Sequence[ReportedFinding], at: float) -> list[Flagged | None]:
    """None for each whose line is not in that commit."""
    with closing(Revision(checkout.git, commit)) as revision:
        placed = Placer(revision, [checkout.root], checkout.folder).place(issues)
    return [
        Flagged(each.key or short_id(commit, each), each.rule, each.path, flagged_lines(each), commit, at)
        if each.span and not each.unplaced
        else None
        for each in placed
    ]


def on_a_branch(
    checkout: Checkout, issues: Iterable[ReportedFinding], analyses: Sequence[Analysis]
) -> Iterator[Flagged]:
    """Sonar backdates issues, so the first analysis after an issue's date is the one that reported it.

    It keeps an issue's last path and line, so after a rename or an edit only a later analysis has them.
    """
    waiting = sorted(issues, key=lambda issue: -issue.created)
    trying: list[tuple[ReportedFinding, float, int]] = []
    for analysis in sorted(analyses, key=lambda each: each.date):
        at = analysis.date.timestamp()
        while waiting and waiting[-1].created <= at + _SAME_MOMENT:
            trying.append((waiting.pop(), at, _LATER_ANALYSES_TRIED))
        if trying and (commit := checkout.commit_named(analysis.revision)):
            placed = list(zip(trying, flagged_at(checkout, commit, [each[0] for each in trying], at), strict=True))
            yield from (replace(flagged, reported=first) for (_, first, _), flagged in placed if flagged)
            trying = [(issue, first, left - 1) for (issue, first, left), flagged in placed if left and not flagged]


def on_a_pull_request(checkout: Checkout, issues: Iterable[ReportedFinding], key: str, head: str) -> Iterator[Flagged]:
    """Sonar lists only a pull request's last analysis, so an issue goes to the last commit before its date."""
    by_date: defaultdict[float, list[ReportedFinding]] = defaultdict(list)
    for issue in issues:
        by_date[issue.created].append(issue)
    for created, waiting in by_date.items():
        before = checkout.git.text("rev-list", "-1", "--first-parent", f"--min-age={int(created)}", head, "--")
        for commit in filter(None, (before, head)):
            placed = list(zip(waiting, flagged_at(checkout, commit, waiting, created), strict=True))
            yield from (replace(flagged, pull_request=key) for _, flagged in placed if flagged)
            waiting = [issue for issue, flagged in placed if not flagged]
