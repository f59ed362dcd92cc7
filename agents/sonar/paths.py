"""Between Sonar's paths and the repository's."""

from collections.abc import Collection, Iterable

from ...core.model.finding import Finding
from ...core.model.settings import Settings
from ...tools.reports.locating import Placer, TrackedFiles
from ...tools.reports.paths import Claim, PathMap
from ...tools.reports.reported import ReportedFinding
from ...tools.sonar.client import Target
from ..state.sonar_project import SonarProject

FILE_METRICS = {"coverage": ("uncovered_lines", "uncovered_conditions"), "duplication": ("duplicated_lines",)}


def source_target(project: SonarProject) -> Target:
    return target_of(project.settings)


def target_of(settings: Settings) -> Target:
    branch, request = settings.sonar_branch or "", settings.sonar_pull_request or ""
    return Target(settings.sonar_project or "", branch, request, settings.new_code)


def place(project: SonarProject, tree: TrackedFiles, reported: Iterable[ReportedFinding], fresh: bool) -> list[Finding]:
    return Placer(tree, project.sources.roots, project.run.folder).place(reported, fresh)


class Files:
    """The files of a target's latest analysis, by their paths in the repository."""

    def __init__(self, project: SonarProject, target: Target, tracked: Collection[str]) -> None:
        measured = project.client.file_measures(target, [metric for each in FILE_METRICS.values() for metric in each])
        claims = [Claim("sonar", f"sonar {target.project}", path) for path in measured]
        resolved = PathMap(tracked, project.sources.roots, project.run.folder, True).resolve(claims)
        self.names = {path: claim.path for claim, path in resolved.items() if isinstance(path, str)}
        self._measures = {path: measured[name] for path, name in self.names.items()}

    def measure(self, finding: Finding) -> float | None:
        """What a coverage or duplication job must lower. None if the analysis has no such figure."""
        measures, metrics = self._measures.get(finding.path), FILE_METRICS[finding.kind]
        if measures is None or (finding.kind == "coverage" and metrics[0] not in measures):
            return None
        return sum(measures.get(metric, 0) for metric in metrics)
