"""Lists, searches, adds, shares and removes lessons."""

from collections.abc import Generator, Sequence
from contextlib import closing, contextmanager

from pydantic import BaseModel

from ....core.errors import UsageError, UserError
from ....core.model.ids import stands_for
from ....core.model.lesson import LONGEST_LESSON, Lesson, LessonKind
from ....core.secrets.detection import holds_secret
from ....tools.runners.environment import Secrets
from ....tools.store.folder import LESSONS, OWN_FOLDER, StateFolder
from ....tools.store.lessons import Lessons
from ..common.place import Place

_FOUND = 20


class LessonDetail(BaseModel):
    id: str
    kind: LessonKind
    text: str
    tags: list[str]
    source: str
    file: str | None
    """Where git can share it."""


class LessonList(BaseModel):
    lessons: list[LessonDetail]


def list_lessons(place: Place, words: str | None, tags: Sequence[str], kind: LessonKind | None) -> LessonList:
    with _lessons(place) as lessons:
        found = lessons.all() if words is None else lessons.search(words, len(lessons.all()))
        found = [each for each in found if set(tags) <= set(each.tags) and kind in (None, each.kind)]
        return _listed(lessons, found if words is None else found[:_FOUND])


def add_lesson(place: Place, text: str, tags: Sequence[str], kind: LessonKind | None, share: bool) -> LessonList:
    if not 0 < len(text := text.strip().replace("\r\n", "\n")) <= LONGEST_LESSON:
        raise UsageError(f"A lesson has 1 to {LONGEST_LESSON:,} characters.")
    if holds_secret(text) or Secrets().redact(text) != text:
        raise UsageError("The lesson seems to hold a secret, and lessons are sent to models. Leave that out.")
    with _lessons(place, writing=True) as lessons:
        lesson = lessons.add(Lesson(text, kind or "lesson", tuple(tags), "a person"))
    return share_lessons(place, [lesson.id]) if share else _listed(lessons, [lesson])


def share_lessons(place: Place, ids: Sequence[str]) -> LessonList:
    with _lessons(place, writing=True) as lessons:
        chosen = [_named(lessons, name) for name in ids]
        StateFolder(place.checkout).create()
        for lesson in chosen:
            lessons.share(lesson)
        return _listed(lessons, chosen)


def remove_lessons(place: Place, ids: Sequence[str]) -> LessonList:
    with _lessons(place) as lessons:
        chosen = [_named(lessons, name) for name in ids]
        result = _listed(lessons, chosen)
        for lesson in chosen:
            lessons.remove(lesson)
        return result


@contextmanager
def _lessons(place: Place, writing: bool = False) -> Generator[Lessons]:
    with closing(place.state.open()) if writing else place.database() as database:
        yield Lessons(database, place.checkout.project / OWN_FOLDER / LESSONS)


def _named(lessons: Lessons, name: str) -> Lesson:
    found = [each for each in lessons.all() if stands_for(name, each.id)]
    if len(found) != 1:
        raise UserError(
            f"{'Several lessons have' if found else 'No lesson has'} the id {name}. See `sonarremedy lessons`."
        )
    return found[0]


def _listed(lessons: Lessons, found: Sequence[Lesson]) -> LessonList:
    files = {each.id: str(file) for file, each in lessons.shared.items()}
    return LessonList(
        lessons=[
            LessonDetail(id=e.id, kind=e.kind, text=e.text, tags=[*e.tags], source=e.source, file=files.get(e.id))
            for e in found
        ]
    )
