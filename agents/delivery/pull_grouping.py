"""Decides which fixes go into which pull request. A fix stays in the one that it is in."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ...core.model.fix import Fix
from ...tools.hosts.host import PullRequest
from .bundles import Bundle, slug
from .pull_markers import Mark


@dataclass
class Lot:
    """One pull request, open or yet to be opened."""

    bundles: list[Bundle] = field(default_factory=list[Bundle])
    request: PullRequest | None = None
    mark: Mark | None = None
    """That of its branch."""
    pushed_on: str = ""
    """The base that its branch was built on."""
    hands_off: str = ""
    """Why it must stay as it is."""

    @property
    def fixes(self) -> list[Fix]:
        return sorted((fix for bundle in self.bundles for fix in bundle.fixes), key=lambda fix: fix.position)

    def fill(self, waiting: list[Bundle], most_lines: int) -> None:
        """Takes from `waiting`. A bundle that is larger than the cap goes alone."""
        lines = sum(bundle.lines for bundle in self.bundles)
        for bundle in list(waiting):
            if not self.bundles or lines + bundle.lines <= most_lines:
                self.bundles.append(bundle)
                waiting.remove(bundle)
                lines += bundle.lines


def group_into_pulls(
    opened: Sequence[Lot], bundles: Sequence[Bundle], prints: Mapping[str, str], most_lines: int
) -> Iterator[Lot]:
    """Fills the open ones, and gives the new ones, the most severe and then the largest topic first."""
    waiting: dict[str, list[Bundle]] = {}
    for bundle in bundles:
        own = {prints[each] for fix in bundle.fixes for each in fix.findings}
        holders = [lot for lot in opened if lot.mark and not own.isdisjoint(lot.mark.findings)]
        if holders:
            max(holders, key=lambda lot: bool(lot.hands_off)).bundles.append(bundle)
        else:
            waiting.setdefault(slug(bundle.topic), []).append(bundle)
    for lot in opened:
        name = lot.request.branch.rpartition("/")[2] if lot.request and lot.bundles and not lot.hands_off else ""
        lot.fill(waiting.get(name) or waiting.get(re.sub(r"-\d+$", "", name), []), most_lines)
    sizes = Counter({topic: sum(len(bundle.fixes) for bundle in own) for topic, own in waiting.items() if own})
    for topic in sorted(sizes, key=lambda each: (min(b.urgency for b in waiting[each]), -sizes[each], each)):
        while waiting[topic]:
            lot = Lot()
            lot.fill(waiting[topic], most_lines)
            yield lot
