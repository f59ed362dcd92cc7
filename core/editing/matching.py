"""Which findings of a fresh scan are the ones that were already known."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from ..languages import parse
from ..model.finding import Finding, bare_rule
from ..text.document import Document


@dataclass(frozen=True)
class Matching:
    pairs: dict[int, int]
    """For each known finding that is still reported, its index among the fresh ones."""
    new: list[int]


def pinned(finding: Finding, document: Document) -> Finding:
    span = document.pin(finding.span) if finding.span else None
    return replace(finding, span=span, related=tuple(map(document.pin, finding.related)), own_fix=None)


def located(finding: Finding, document: Document) -> Finding:
    span = document.locate(finding.span) if finding.span else None
    return replace(finding, span=span, related=tuple(map(document.locate, finding.related)))


def line_of(finding: Finding) -> int:
    return finding.span.line if finding.span else 0


def symbol_of(finding: Finding, document: Document) -> str:
    source = parse(finding.path, document.body)
    return source.symbol_at(finding.span.line) if source and finding.span else ""


def match(known: Sequence[Finding], fresh: Sequence[Finding], document: Document) -> Matching:
    """Pairs one file's findings. `known` are pinned; of two that fit equally well, the earlier is taken.

    A finding whose line is untouched must be reported on that line. One whose line was rewritten may be anywhere
    in its enclosing symbol. Sonar's key counts after the line, since Sonar can swap the keys of equal lines.
    """
    now = [located(finding, document) for finding in known]
    pairs: dict[int, int] = {}
    unpaired = dict.fromkeys(range(len(fresh)))

    def pair_by(key: Callable[[Finding], Hashable], candidates: list[int]) -> None:
        candidates = [index for index in candidates if index not in pairs]
        rules = {bare_rule(now[index].rule) for index in candidates}
        waiting: defaultdict[Hashable, list[int]] = defaultdict(list)
        for index in unpaired:
            if (rule := bare_rule(fresh[index].rule)) in rules:
                waiting[rule, key(fresh[index])].append(index)
        for index in candidates if waiting else ():
            if same := waiting[bare_rule(now[index].rule), key(now[index])]:
                pairs[index] = same.pop(0)
                del unpaired[pairs[index]]

    everyone = list(range(len(known)))
    pair_by(lambda finding: (finding.span, finding.message), everyone)
    pair_by(lambda finding: (line_of(finding), finding.message), everyone)
    pair_by(line_of, everyone)
    pair_by(lambda finding: finding.key, [index for index in everyone if known[index].key])
    rewritten = [index for index in everyone if line_of(known[index]) not in document.numbers]
    pair_by(lambda finding: (symbol_of(finding, document), finding.message), rewritten)
    pair_by(lambda finding: symbol_of(finding, document), rewritten)
    return Matching(pairs, list(unpaired))
