"""Advisory scores for fixes and hotspots. They are given last, so that no outcome can depend on them."""

import asyncio
from itertools import chain, zip_longest

from ...core.editing.exact import excerpt
from ...core.editing.matching import located
from ...core.languages.regions import region_for
from ...core.model.entry import Entry
from ...core.model.fix import Fix
from ...core.model.scope import urgency
from ...tools.advisory import Advisor, Score, hotspot_risk, precheck
from ..state.session import Session


async def advise(session: Session) -> None:
    if not session.settings.typesafe:
        return
    run, queue, ledger = session.run, session.queue, session.ledger
    advisor = Advisor(True, session.sources.secrets, run.advice_calls)
    findings = (each for each in queue.entries.values() if each.counted and not each.finding.unplaced)
    hotspots = [each for each in findings if each.finding.kind == "hotspots" and not each.finding.secret]
    hotspots.sort(key=lambda entry: urgency(entry.finding))
    fixes = [fix for fix in ledger.having("parked") + ledger.having("proven") if fix.origin != "analyzer"]
    for subject in filter(None, chain.from_iterable(zip_longest(fixes, hotspots))):
        if subject.advice is None:
            if (score := await _score(session, advisor, subject)) is None:
                break
            subject.advice, run.advice_calls = score.probability, advisor.calls
            queue.record([subject]) if isinstance(subject, Fix) else queue.record(entries=[subject])
            session.store.save_run()
    if advisor.note:
        session.reporter.note(advisor.note)


async def _score(session: Session, advisor: Advisor, subject: Fix | Entry) -> Score | None:
    if isinstance(subject, Fix):
        finding = session.queue.held_by(subject)[0].finding
        return await asyncio.to_thread(precheck, advisor, finding.rule, finding.message, subject.diff)
    path = subject.finding.path
    document = session.ledger.tip(path)
    finding = located(subject.finding, document)
    code = excerpt(session.sources.shown(path, document), region_for(path, document.body, finding.span))
    return await asyncio.to_thread(hotspot_risk, advisor, finding.rule, finding.message, code)
