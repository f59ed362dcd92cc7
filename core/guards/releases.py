"""Reports code that the oldest release that a project declares cannot run. The checks run on a newer one."""

from collections import Counter
from collections.abc import Iterator

from ..languages.parts import Need, Version
from ..languages.tokens import nodes_in
from .case import Case
from .edit import Side


def too_new(case: Case) -> Iterator[str]:
    project, path, releases = case.change.project, case.change.path, case.language.releases
    old, new = case.old, case.new
    if not (old.source and new.source and (declared := releases.oldest(project, path))):
        return
    oldest, promise = declared[0], f"{declared[1]} declares {_shown(declared[0])}"

    def needs(side: Side, whole: bool) -> Counter[Need]:
        assert side.source
        nodes = list(nodes_in(side.source, [(0, len(side.body))])) if whole else side.nodes
        return Counter(need for need in releases.needs(project, path, side.source, nodes) if need.version > oldest)

    # An import can change what a name means anywhere in the file.
    whole = any(token.role == "import" for token in (*old.code, *new.code))
    if (gained := needs(new, whole) - needs(old, whole)) and (fresh := gained.keys() - needs(old, True).keys()):
        need = max(fresh)
        yield f"needs {releases.name} {_shown(need.version)} for {need.what}, but {promise}"
    lost = Counter(releases.tested(old.source, old.nodes)) - Counter(releases.tested(new.source, new.nodes))
    if lost and max(lost) > oldest:
        yield f"drops a test for {releases.name} {_shown(max(lost))}, but {promise}"


def _shown(version: Version) -> str:
    return ".".join(map(str, version))
