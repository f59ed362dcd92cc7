"""Makes a further edit part of a fix that is being tried."""

from collections.abc import Sequence
from dataclasses import replace

from ...core.model.fix import Fix, joined
from ..state.session import Session


def amend(session: Session, fixes: list[Fix], cause: Fix, addition: Fix) -> Fix:
    """Changes `fixes` in place. One that has become risky leaves them, to be proven apart."""
    members = _entangled(fixes, cause, addition)
    amended = joined([*members, replace(addition, rules=())])
    amended.position, amended.formatted = members[-1].position, False
    place = fixes.index(members[-1])
    below = [fix for fix in fixes[:place] if fix not in members]
    amended.diff = "".join(_diff(session, path, below, amended) for path in amended.paths)
    fixes[place : place + 1] = [amended] * (amended.held == cause.held)
    for member in members:
        member.state = "dropped"
    session.queue.record([*members, amended])
    fixes[:] = session.ledger.fitting(fix for fix in fixes if fix.state == "staged")
    return amended


def _diff(session: Session, path: str, below: Sequence[Fix], fix: Fix) -> str:
    before = session.ledger.on_branch(path, below)
    return session.diff(path, before, before.apply(fix.hunks(path)))


def _entangled(fixes: Sequence[Fix], cause: Fix, addition: Fix) -> list[Fix]:
    """The fixes that must become one with an addition, for it to take the place of the last of them."""
    members = [fix for fix in fixes if fix is cause or addition.sits_on(fix)]
    for fix in fixes[fixes.index(members[0]) : fixes.index(members[-1])]:
        if fix not in members and any(fix.sits_on(member) for member in members):
            members.append(fix)
    return [fix for fix in fixes if fix in members]
