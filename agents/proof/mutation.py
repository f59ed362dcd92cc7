"""A coverage job's own step of the proof: its tests must fail when the lines that they are for are broken."""

from collections.abc import Mapping, Sequence

from ...core.editing.matching import located
from ...core.errors import Refusal
from ...core.languages.mutants import mutants
from ...core.model.finding import Finding
from ...core.model.fix import Fix
from ..state.session import Session
from .checks import is_expected_red, run_checks, time_limit


async def keep_strict_tests(session: Session, passed: Sequence[Fix]) -> bool:
    """Refuses each coverage fix whose tests notice nothing. Says whether all are kept."""
    for fix in passed:
        entries = session.queue.held_by(fix)
        if entries[0].finding.kind != "coverage" or fix.strict:
            continue
        if not session.ledger.fitting([fix]):
            fix.state = "dropped"  # It builds on tests of this same batch, and is cut again at no cost.
            session.queue.record([fix])
            continue
        session.activity["integrator"] = f"breaking {entries[0].finding.path}, to see the new tests fail"
        verdict = await _noticed(session, fix, entries[0].finding)
        if verdict:
            fix.strict = True
        elif verdict is None:
            fix.state = "dropped"
            reason = "its lines could not be broken in a way that only new tests would notice, so none can be proven"
            session.queue.conclude(entries, "deferred", reason, [fix])
        else:
            reason = "The new tests still pass when the uncovered lines give wrong results."
            session.queue.refuse_fix(fix, Refusal("mutation", f"{reason} Run those lines, and assert what they give."))
    return all(fix.state == "staged" for fix in passed)


async def _noticed(session: Session, fix: Fix, finding: Finding) -> bool | None:
    """None if there is no broken version that passes without the new tests."""
    path, verdict = finding.path, None
    document = session.ledger.on_branch(path)
    now = located(finding, document)
    lines = {line for span in (now.span, *now.related) if span for line in range(span.line, span.end_line + 1)}
    if (reach := session.reach.get(path)) and reach.level == "statements":
        lines &= {document.number(line) for line in reach.unexecuted}
    tests = {each: session.ledger.on_branch(each, [fix]).content for each in fix.paths}
    for body in mutants(path, document.body, lines):
        broken = {path: document.bom + body}
        if not await _fails(session, broken | tests):
            verdict = False
        elif not await _fails(session, broken):
            return True
    return verdict


async def _fails(session: Session, contents: Mapping[str, bytes]) -> bool:
    assert session.run.baseline
    session.worktree.show(contents)
    result = await run_checks(session, contents, time_limit(session, session.run.baseline.seconds), tampered=True)
    await session.tidy()
    return is_expected_red(session, result)
