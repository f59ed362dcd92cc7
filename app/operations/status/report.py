"""Everything about a run."""

from collections import Counter, defaultdict

from ....core.model.entry import OUTCOMES, Outcome
from ...results.details import FindingDetail, FixDetail
from ...results.report import Report, RuleProgress
from ...results.summary import Counts
from ..common.place import Place
from .summary import status


def report(place: Place, run: str | None = None) -> Report:
    summary = status(place, run)
    with place.store(summary.run) as store:
        entries, fixes = store.snapshot()
        refusals, suites = store.refusals(), store.suites().values()
    counted = [entry for entry in entries.values() if entry.counted]
    by_rule: defaultdict[str, Counter[Outcome]] = defaultdict(Counter)
    for entry in counted:
        by_rule[entry.finding.rule][entry.outcome] += 1
    left = [FindingDetail.of(entry, fixes) for entry in counted if entry.outcome != "fixed"]
    return Report(
        **dict(summary),
        base=store.run.bases[0],
        checks=[*store.run.settings.get("check", []), *store.run.settings.get("final_check", [])],
        check_runs=store.run.check_runs,
        flaky_runs=store.run.flaky_runs,
        tolerated={test: "failing" for suite in suites for test in suite.failing}
        | {test: "flaky" for suite in suites for test in suite.flaky},
        refusals=refusals,
        rules=[
            RuleProgress(
                rule=rule,
                before=outcomes.total(),
                after=outcomes.total() - outcomes["fixed"],
                outcomes=Counts.of({outcome: outcomes[outcome] for outcome in OUTCOMES}),
            )
            for rule, outcomes in sorted(by_rule.items(), key=lambda item: (-item[1].total(), item[0]))
        ],
        fixes=[FixDetail.of(fix, entries, fixes) for fix in fixes.values() if fix.state != "staged"],
        left=sorted(left, key=lambda each: (OUTCOMES.index(each.outcome), each.path, each.line or 0)),
        caught=[FindingDetail.of(entry, fixes) for entry in counted if entry.difference],
    )
