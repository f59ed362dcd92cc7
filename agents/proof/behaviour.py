"""The step that asks what shows a fix to be right. With no answer it waits for a person, and if wrong it is refused."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cache

from ...core.editing.splitting import words
from ...core.errors import Refusal
from ...core.languages import language_of
from ...core.languages.project import Project
from ...core.languages.regions import function_at
from ...core.model.fix import Fix, Risk, by_path, short_id
from ...core.proof.explanations import readable
from ...core.proof.renaming import followed
from ...core.proof.sameness import ANSWERS, DIFFERS, UNPROVEN, Pair, Verdict, Versions
from ...core.text.document import Document
from ...core.text.span import Span
from ...core.text.wording import count, one_line
from ...tools.comparers import comparers
from ..state.projects import project_with
from .drivers import DriverAuthor
from .lab import lab_for
from .trial import Trial

_NO_COMPARER = "Nothing can compare two versions of this kind of file, so it takes a person to judge the edit."
_LONGEST_SENTENCE = 600
_BYTES_AT_ONCE = 2**26
"""Each pair holds whole files, so thousands in one long file would not fit in memory."""
_LINES_BELOW = 3
_PUT_OFF = "put off"

_Files = dict[str, Document]


async def behaviour_step(trial: Trial) -> None:
    # A person decides on a held fix, so one comparison of it is enough.
    unproven = ((fix, key) for fix, key in _keys(trial) if fix.compared != key)
    waiting = {fix: key for fix, key in unproven if not (fix.held and fix.compared)}
    if not waiting:
        return
    trial.doing(f"comparing {count(len(waiting), 'fix')} with the old code")
    verdicts, pairs, size = dict[str, Verdict](), list[Pair](), 0
    for fix, before, after in (each for each in _in_place(trial) if each[0] in waiting):
        if isinstance(left := _left_to_compare(trial, fix, before, after), Verdict):
            verdicts[fix.id] = left
            continue
        pairs.append(left)
        if (size := size + sum(len(each.after) for each in left.files)) > _BYTES_AT_ONCE:
            verdicts |= await _compare(trial, pairs)
            pairs, size = [], 0
    verdicts |= await _compare(trial, pairs) if pairs else {}
    followers = {fix for own in by_path(trial.fixes).values() for fix in own[1:]}
    # A verdict counts for nothing once another fix to the same function has left the trial.
    for fix, key in _keys(trial):
        if waiting.get(fix) == key and fix.id in verdicts and not _put_off(trial, fix, verdicts[fix.id], followers):
            fix.compared = key
            _act_on(trial, fix, verdicts[fix.id])


def _put_off(trial: Trial, fix: Fix, verdict: Verdict, followers: Container[Fix]) -> bool:
    """It gets one more comparison in a later batch, once the earlier fixes to its file have been judged."""
    if not verdict.is_old_broken or fix not in followers or fix.held or fix.compared == _PUT_OFF:
        return False
    fix.compared = _PUT_OFF
    trial.fixes.remove(fix)
    trial.prune()
    return True


def _in_place(trial: Trial) -> Iterator[tuple[Fix, _Files, _Files]]:
    """Each fix, with its files as they are just before and just after it."""
    files: _Files = {}
    for fix in (each for each in list(trial.fixes) if each in trial.fixes):
        before = {path: files.get(path) or trial.queue.ledger.on_branch(path) for path in fix.paths}
        after = {path: document.apply(fix.hunks(path)) for path, document in before.items()}
        yield fix, before, after
        if fix in trial.fixes:
            files |= after


def _keys(trial: Trial) -> Iterator[tuple[Fix, str]]:
    """Each fix that needs evidence, with a key for the code that it changes."""
    on_branch = cache(trial.queue.ledger.on_branch)
    for fix, before, _ in _in_place(trial) if any(fix.needs_evidence for fix in trial.fixes) else ():
        if fix.needs_evidence:
            yield fix, _key(trial, fix, before, on_branch)


def _key(trial: Trial, fix: Fix, before: _Files, on_branch: Callable[[str], Document]) -> str:
    """It changes with the functions, with the users of what the fix declares anew, and if a name that it uses goes."""
    project = _project(trial, fix, before) if fix.redeclares else Project()
    named = ((name, path) for name in fix.redeclares for path in project.naming(name))
    functions: list[object] = [(path, project.read(path).count(name.encode())) for name, path in named]
    for path, document in before.items():
        functions += sorted(
            w for w in words(line for h in fix.hunks(path) for line in h.added) if w not in document.body
        )
        for line in dict.fromkeys((*hunk.removed, hunk.above)[0] for hunk in fix.hunks(path)):
            functions += _function_around(path, line, document, on_branch(path))
    return short_id(fix.id, functions)


def _function_around(path: str, line: int, document: Document, on_branch: Document) -> tuple[bytes, ...]:
    """From the branch's version where no earlier fix has come near it, which spares parsing each version."""
    for version in (on_branch, document):
        number = version.number(line)
        lines = function_at(path, version.body, Span(number, number)) or range(1, 1)
        ids = version.ids[lines.start - 1 : lines.stop - 1 + _LINES_BELOW]
        if version is document or (lines and line in ids and document.has_together(ids)):
            return version.lines[lines.start - 1 : lines.stop - 1]
    return ()


def _project(trial: Trial, fix: Fix, files: Mapping[str, Document]) -> Project:
    """With these files, and otherwise as it is just before the fix."""
    ledger, earlier = trial.queue.ledger, trial.fixes[: trial.fixes.index(fix)]

    def fixes(path: str) -> list[Fix]:
        return ledger.having("proven", path) + [each for each in earlier if path in each.paths]

    return project_with(ledger, {path: document.body for path, document in files.items()}, fixes)


def _left_to_compare(trial: Trial, fix: Fix, before: _Files, after: _Files) -> Pair | Verdict:
    pair = Pair(fix.id, tuple(Versions(path, before[path].content, after[path].content) for path in before))
    return followed(pair, _project(trial, fix, before), _project(trial, fix, after)) if fix.redeclares else pair


async def _compare(trial: Trial, pairs: Sequence[Pair]) -> dict[str, Verdict]:
    verdicts = {pair.id: Verdict(missing=_NO_COMPARER) for pair in pairs}
    keeping = (fix for fix in trial.fixes if not _may_change_behaviour(trial, fix))
    author = DriverAuthor(trial, keeping, lambda pair: verdicts[pair].missing.removeprefix(_NO_COMPARER))
    async with lab_for(trial.sources, trial.workspace, author) as lab:
        for comparer in comparers():
            undecided = (pair for pair in pairs if verdicts[pair.id].missing and not verdicts[pair.id].final)
            if own := [pair for pair in undecided if _languages(pair) <= set(comparer.languages)]:
                found = await comparer.compare(lab, own)
                verdicts |= {name: verdict for name, verdict in found.items() if verdict != Verdict()}
    return verdicts


def _languages(pair: Pair) -> set[str]:
    return {language.name if (language := language_of(each.path)) else "" for each in pair.files}


def _act_on(trial: Trial, fix: Fix, verdict: Verdict) -> None:
    def hidden(text: str) -> str:
        for path in fix.paths:
            text = trial.sources.hide(path, text)
        return text

    fix.sameness, fix.difference = verdict.evidence, None
    fix.missing = one_line(hidden(verdict.missing), _LONGEST_SENTENCE)
    fix.lift_risks({UNPROVEN, DIFFERS, *(ANSWERS[verdict.evidence] if verdict.evidence else ())})
    if verdict.difference:
        fix.difference = readable(verdict.difference, hidden)
        if not _may_change_behaviour(trial, fix):
            advice = "Fix the finding so that the code behaves exactly as before."
            trial.queue.refuse_fix(fix, Refusal("behaviour", f"It changes behaviour: {fix.difference}.\n{advice}"))
            trial.workspace.reporter.say(f"Refused a fix for {fix.rules[0]} in {fix.paths[0]}: {fix.difference}")
            trial.prune()
            return
        fix.add_risks([Risk(DIFFERS, "changes behaviour, as its rule may ask")])
    elif verdict.missing:
        fix.add_risks([Risk(UNPROVEN, "is not shown to behave the same")])
    if fix.risks and not fix.held and trial.workspace.settings.review == "risky":
        trial.hold(fix)


def _may_change_behaviour(trial: Trial, fix: Fix) -> bool:
    return trial.sources.may_change_behaviour(entry.finding for entry in trial.queue.held_by(fix))
