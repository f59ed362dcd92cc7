"""Asks for a batch's drivers at once, and once more for those that showed too little."""

from collections.abc import Mapping, Sequence

from ....core.errors import UserError
from ....core.guards.testing import is_test_file
from ....core.languages import language_of
from ....core.proof.sameness import Pair, Verdict
from ..lab import Lab
from .changes import Edit, Unprovable
from .judging import Inadequate, judge
from .stages import STAGES

_MOST_MUTANTS = 120


class Drivers:
    languages = tuple(STAGES)

    async def compare(self, lab: Lab, pairs: Sequence[Pair]) -> Mapping[str, Verdict]:
        if not (author := lab.author) or not lab.confined:
            return {}
        edits = {pair.id: edit for pair in pairs if author.serves(pair.id) and (edit := _drivable(pair))}
        verdicts: dict[str, Verdict] = {}
        while drivers := await author.write([name for name in edits if name not in verdicts]):
            for name, driver in drivers.items():
                try:
                    verdicts[name] = await _judged(lab, edits[name], driver)
                except Inadequate as lack:
                    author.object_to(name, str(lack), final=False)
                except (Unprovable, UserError) as obstacle:
                    author.object_to(name, str(obstacle), final=True)
                    verdicts[name] = Verdict(missing=str(obstacle))
        return {name: verdicts.get(name) or Verdict(missing=author.lacking(name)) for name in edits}


def _drivable(pair: Pair) -> Edit | None:
    """For the others, what an earlier comparer has said stands. A driver cannot show that a test is as strong."""
    paths = [each.path for each in pair.files]
    stages = {STAGES[language.name] for path in paths if (language := language_of(path))}
    if len(stages) > 1 or any(map(is_test_file, paths)) or not all(each.before for each in pair.files):
        return None
    try:
        edit = Edit(pair)
    except Unprovable:
        return None
    return edit if len(edit.old.mutants) + len(edit.new.mutants) <= _MOST_MUTANTS else None


async def _judged(lab: Lab, edit: Edit, driver: str) -> Verdict:
    language = language_of(edit.path)
    assert language
    with lab.scratch() as folder:
        return await judge(STAGES[language.name](lab, folder, edit, driver))
