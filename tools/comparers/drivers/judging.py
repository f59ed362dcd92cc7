"""Decides what one driver shows of one edit."""

import re
import time
from collections.abc import Iterator, Sequence

from ....core.languages.probes import Probed, instrument, parse_hits
from ....core.model.fix import Difference
from ....core.proof.sameness import Verdict
from .calls import TIMED_OUT, UNFINISHED, Record
from .changes import Mutant, Unprovable, Version
from .stage import Program, Stage, read_own

_RUN_SECONDS = 30
_LEAST_SECONDS = 3
_MUTANTS_SECONDS = 180
_LISTED = 8


class Inadequate(Exception):
    """The driver shows too little, and a better one may not. It says what is lacking, to whoever writes that."""


async def judge(stage: Stage) -> Verdict:
    """Evidence or a difference. Raises Inadequate, or Unprovable."""
    edit = stage.edit
    if found := re.search(stage.peeking, stage.driver):
        raise Inadequate(f"It uses `{found[0]}`, and a driver may not look at code, files or processes.")
    probed = [_probed(stage, version) for version in (edit.old, edit.new)]
    watched = [{path: each.body for path, each in files.items()} for files in probed]
    old, new, *with_probes = await stage.build([edit.old.files, edit.new.files, *watched])
    expected = await _expected(stage, old)
    if (seen := await stage.play(new, _RUN_SECONDS)) != expected:
        return Verdict(difference=await _difference(stage, old, new, expected, seen))
    unrun: list[str] = []
    for version, files, program in zip((edit.old, edit.new), probed, with_probes, strict=True):
        if await stage.play(program, _RUN_SECONDS) != expected:
            raise Inadequate("It sees something else once the code has probes, so it depends on more than behaviour.")
        unrun += _unrun(stage, version, files)
    if unrun:
        raise Inadequate(f"It never runs {_listed(unrun)}")
    if survivors := await _survivors(stage, expected):
        raise Inadequate(f"Its calls give the same results with {_listed([each.description for each in survivors])}")
    return Verdict("same_behaviour")


async def _expected(stage: Stage, old: Program | str) -> Record:
    first = await stage.play(old, _RUN_SECONDS)
    if first.failure:
        raise Inadequate(f"It fails on the old code: {first.failure}")
    if not first.calls:
        raise Inadequate("It makes no call through `see`.")
    if (second := await stage.play(old, _RUN_SECONDS)) != first:
        unsteady = (ours for ours, theirs in zip(first.calls, second.calls, strict=False) if ours != theirs)
        where = "".join(f", first at `{call.input}`" for call in [*unsteady][:1])
        raise Inadequate(f"Two runs on the old code differ{where}.")
    return first


async def _difference(
    stage: Stage, old: Program | str, new: Program | str, expected: Record, seen: Record
) -> Difference:
    """Once the versions have parted on an input, no second driver gets the chance to leave that input out."""
    if not (partings := list(expected.partings(seen))):
        if seen.failure and seen.calls == expected.calls[: len(seen.calls)]:
            raise Inadequate(f"It fails on the new code: {seen.failure}")
        before, after = next(
            (a, b) for a, b in zip((*expected.calls, None), (*seen.calls, None), strict=False) if a != b
        )
        call = before or after
        raise Unprovable(f"The versions part at `{call and call.input}`, in a way that a person must judge.")
    comparable = [(before, after) for before, after in partings if before.function not in stage.edit.reshaped]
    before, after = next((each for each in comparable if not each[0].crashed), partings[0])
    example = Difference(before.input, before.outcome, after.outcome)
    if before.crashed or not (comparable and before.is_clear and after.is_clear):
        raise Unprovable(f"A person must judge whether this matters: {example}.")
    if await stage.play(new, _RUN_SECONDS) != seen or await stage.play(old, _RUN_SECONDS) != expected:
        raise Unprovable(f"The versions parted at `{before.input}`, but not in the same way twice.")
    return example


def _probed(stage: Stage, version: Version) -> dict[str, Probed]:
    files: dict[str, Probed] = {}
    for index, (path, body) in enumerate(version.files.items()):
        if not (probed := instrument(path, body, str(stage.folder / f"hits-{version.name}-{index}"))):
            raise Unprovable(f"No probes can be placed in {path}, so nothing can show that its changed lines ran.")
        files[path] = probed
    return files


def _unrun(stage: Stage, version: Version, files: dict[str, Probed]) -> Iterator[str]:
    for index, (path, probed) in enumerate(files.items()):
        hits = parse_hits(read_own(stage.folder / f"hits-{version.name}-{index}", 2**20))
        yield from (version.quoted(path, line) for line in sorted(version.lines[path] & probed.unexecuted(hits)))


async def _survivors(stage: Stage, expected: Record) -> list[Mutant]:
    mutants = [(version, each) for version in (stage.edit.new, stage.edit.old) for each in version.mutants]
    programs = await stage.build([{**version.files, each.path: each.body} for version, each in mutants])
    seconds, deadline = max(_LEAST_SECONDS, 10 * expected.seconds), time.monotonic() + _MUTANTS_SECONDS
    survivors, tested = list[Mutant](), set[int]()
    for (_, mutant), program in zip(mutants, programs, strict=True):
        if time.monotonic() > deadline:
            raise Unprovable("Trying a driver on its mutants took too long. A smaller edit could be proven.")
        seen = await stage.play(program, seconds)
        outcomes = {after.outcome for _, after in expected.partings(seen)}
        # A busy machine must not pass for a mutant that loops for ever.
        if outcomes == {UNFINISHED}:
            seen = await stage.play(program, seconds)
        if any(expected.partings(seen)):
            tested.add(mutant.place)
        elif seen.loaded or seen.failure == TIMED_OUT:
            survivors.append(mutant)
        if len(survivors) > _LISTED:
            break
    if not survivors and tested != {each.place for _, each in mutants}:
        raise Unprovable("No mutant of one changed part would run, so nothing shows that a driver tests it.")
    return survivors


def _listed(items: Sequence[str]) -> str:
    return "; ".join(items[:_LISTED]) + ("; and more." if len(items) > _LISTED else ".")
