"""Takes in a live project's debt and its gate."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from ...core.model.finding import KINDS, Finding, Kind
from ...core.model.quality_gate import NEW, SIZES, Condition
from ...core.model.run import SonarState
from ...core.text.span import Span
from ...core.text.wording import count
from ...tools.sonar.client import Target
from ..state.sonar_project import SonarProject
from .paths import FILE_METRICS, Files, place, source_target


@dataclass(frozen=True)
class Debt:
    findings: list[Finding]
    notes: list[str]
    state: SonarState
    exported: list[Finding]
    """Those of the exports, with what only the server knows of them."""


def kinds_to_fetch(project: SonarProject) -> list[Kind]:
    """Coverage and duplication take a request for each file, so they are read only once they are in scope."""
    settings, run = project.settings, project.run
    if not settings.sonar_project or (run.sonar and len(run.bases) > 1):
        return []
    wanted: list[Kind] = [kind for kind in KINDS if kind not in FILE_METRICS or kind in (settings.kinds or KINDS)]
    return [kind for kind in wanted if not run.sonar or kind not in run.sonar.kinds]


def fetch_debt(project: SonarProject, kinds: Collection[Kind], exported: list[Finding]) -> Debt:
    """Blocks, and changes nothing in the project."""
    sonar, target = project.client, source_target(project)
    fetched = sonar.findings(target, () if project.settings.export else kinds)
    state = project.run.sonar or _first_state(project, target, str(fetched.analysis.date))
    findings = place(project, project.sources.revision, fetched.findings, fresh=False)
    if findings and (target.only_new or any(each.metric.startswith("new_") for each in state.gate)):
        findings = _marked_if_new(project, target, findings, [each.path for each in fetched.findings], kinds)
    if any(finding.kind in FILE_METRICS for finding in findings):
        findings = _with_measures(project, target, findings, fetched.analysis.revision)
    if any(finding.kind in FILE_METRICS for finding in exported):
        exported = _with_measures(project, target, exported, fetched.analysis.revision)
    notes, revision = list(fetched.notes), fetched.analysis.revision
    if revision and revision != project.run.base:
        lost = count(sum(bool(finding.unplaced) for finding in findings), "finding")
        notes.append(f"Sonar analysed {revision[:8]}, not your commit. Findings were moved by their text; {lost} lost.")
    return Debt(findings, notes, replace(state, kinds=[*state.kinds, *kinds]), exported)


def _first_state(project: SonarProject, target: Target, analysed: str) -> SonarState:
    conditions = [
        Condition(each.metric, each.comparator, each.threshold, None if each.passed is None else each.actual)
        for each in project.client.gate(target).conditions
        if each.threshold is not None
    ]
    return SonarState(analysed, conditions, project.client.measures(target, SIZES))


def _marked_if_new(
    project: SonarProject, target: Target, findings: list[Finding], names: list[str], kinds: Collection[Kind]
) -> list[Finding]:
    if target.only_new:
        return [replace(finding, facets=(*finding.facets, NEW)) for finding in findings]
    recent = project.client.findings(replace(target, new_code=True), kinds, explain=False).findings
    new = {each.key or (each.kind, each.path) for each in recent}
    return [
        replace(finding, facets=(*finding.facets, NEW)) if (finding.key or (finding.kind, name)) in new else finding
        for finding, name in zip(findings, names, strict=True)
    ]


def _with_measures(project: SonarProject, target: Target, findings: list[Finding], analysed: str) -> list[Finding]:
    git, files = project.sources.checkout.git, Files(project, target, project.sources.revision.paths)
    paths = {name: path for path, name in files.names.items()}
    known = project.sources.checkout.commit_named(analysed)
    changed = set(git.differing(known, project.run.base) if known else ())

    def completed(finding: Finding) -> Finding:
        if finding.kind not in FILE_METRICS or finding.unplaced:
            return finding
        if finding.path not in files.names:
            return replace(finding, unplaced="Sonar's latest analysis lacks its file")
        groups = project.client.duplicates(target, files.names[finding.path]) if finding.kind == "duplication" else []
        blocks = dict.fromkeys(block for group in groups for block in group if block.path in paths)
        copies = [(paths[block.path], Span(block.line, block.end_line)) for block in blocks]
        if changed.intersection((finding.path, *dict(copies))):
            return replace(finding, unplaced="its lines have changed since Sonar measured them")
        if not finding.span:
            return replace(finding, unplaced="Sonar gave no lines for it")
        elsewhere = tuple(copy for copy in copies if copy[0] != finding.path)
        return replace(finding, elsewhere=elsewhere, measure=files.measure(finding))

    return [completed(finding) for finding in findings]
