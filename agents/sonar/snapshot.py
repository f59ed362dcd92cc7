"""What one analysis shows."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass

from ...core.model.finding import Finding
from ...tools.git.revision import Revision
from ...tools.sonar.client import Target
from ...tools.sonar.measures import Unread
from ..state.sonar_project import SonarProject
from .paths import Files, place


@dataclass(frozen=True)
class Snapshot:
    findings: list[Finding]
    """Open ones, and those that people have settled, which are as much there."""
    complete: bool
    files: Files
    unread: Mapping[str, Unread]
    measures: dict[str, float]
    doubtful: Mapping[str, str]
    """By key, the resolution of issues that went in some other way than by a fix."""

    def measure(self, finding: Finding) -> float | None:
        """A scan with no coverage report shows every line as uncovered, which says nothing."""
        return None if finding.kind == "coverage" and not self.measures.get("coverage") else self.files.measure(finding)


def look(
    project: SonarProject, target: Target, commit: str, edited: Collection[str], keys: Iterable[str] = ()
) -> Snapshot:
    """Blocks. `commit` is the one that was analysed."""
    sonar, gate = project.client, project.run.sonar.gate if project.run.sonar else []
    fetched = sonar.findings(target, ("smells", "security", "hotspots"), explain=False)
    reported = [*fetched.findings, *(each.finding for each in sonar.silenced(target))]
    git = (
        project.sources.checkout.git if project.sources.checkout.git.commit_of(commit) else project.sources.worktree.git
    )
    with closing(Revision(git, commit)) as tree:
        findings = [finding for finding in place(project, tree, reported, fresh=True) if not finding.unplaced]
        files = Files(project, target, tree.paths)
    unread = sonar.unread(target, [files.names[path] for path in edited if path in files.names]) if edited else {}
    states: dict[str, Unread | None] = {
        path: unread.get(files.names[path]) if path in files.names else "left_out" for path in edited
    }
    overall = {"coverage", *(each.metric for each in gate if not each.metric.startswith("new_"))}
    return Snapshot(
        findings,
        fetched.complete,
        files,
        {path: state for path, state in states.items() if state},
        sonar.measures(target, sorted(overall)),
        {
            key: resolution
            for key, resolution in sonar.resolutions(target, keys).items()
            if resolution not in ("open", "fixed")
        },
    )
