"""Learning which statements the checks execute, in one run and with no coverage tool."""

import re
from codecs import BOM_UTF8
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from . import language_of
from .probe_plan import Claim, ProbePlan, unexecuted_lines
from .source import Source

# The brace stops shells and data formats; the rest is for templates, which take plain text as it comes.
_GARBAGE = b"} ) ] <script>)</script> <?php ) ?> {% ) %} <% ) %> @{ ) } \\uZ <\n"


@dataclass(frozen=True)
class Probed:
    body: bytes
    """The instrumented source."""
    original: bytes = field(repr=False)
    claims: Sequence[Claim] = field(repr=False)

    def unexecuted(self, hits: Collection[int]) -> frozenset[int]:
        """The lines of the original that belong to code which did not run, or which no probe could watch."""
        return unexecuted_lines(self.original, self.claims, hits)


def instrument(path: str, body: bytes, log: str) -> Probed | None:
    """Each probe appends its number to the file `log` on its first hit in a process. None if none can be placed."""
    text = body.removeprefix(BOM_UTF8)
    never_runs = (language := language_of(path)) and re.search(language.declaration_files, path, re.IGNORECASE)
    plan = None if never_runs else _surveyed(path, text, log)
    if plan is None:
        return None
    plan.add_runtime()
    return Probed(body[: len(body) - len(text)] + plan.edited(), text, plan.claims)


def parse_hits(log_content: bytes) -> set[int]:
    """A line that a killed process left unfinished does not count."""
    return {int(number) for number in re.findall(rb"(?m)^(\d{1,9})\r?\n", log_content)}


def all_code(path: str, body: bytes) -> frozenset[int]:
    """The lines that count as unexecuted when nothing is known about a file."""
    text = body.removeprefix(BOM_UTF8)
    if plan := _surveyed(path, text, ""):
        return unexecuted_lines(text, plan.claims, ())
    return frozenset(number for number, line in enumerate(text.splitlines(), 1) if line.strip())


def broken(path: str, body: bytes) -> bytes:
    """A version that whatever reads the file fails on.

    Source code keeps its start, where a build constraint may keep it from being read at all. Any other file may be
    read only up to some point, so it is broken at both ends, below a shebang.
    """
    if language_of(path):
        return body + b"\n" + _GARBAGE
    shebang = body.splitlines(keepends=True)[0] if body.startswith(b"#!") else b""
    return shebang + _GARBAGE + body[len(shebang) :] + b"\n" + _GARBAGE


def _surveyed(path: str, body: bytes, log: str) -> ProbePlan | None:
    language = language_of(path)
    if (
        not (language and language.grammar and language.probes)
        or (source := Source(language.grammar, body)).root.has_error
    ):
        return None
    plan = language.probes(source, log)
    plan.survey()
    return plan
