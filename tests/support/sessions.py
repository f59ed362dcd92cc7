"""A run whose findings are taken in and whose baseline is proven, for tests of single roles."""

import asyncio
from contextlib import closing, contextmanager

from sonarremedy.agents.recovery.baseline import prove_baseline
from sonarremedy.agents.recovery.intake import take_in
from sonarremedy.app.operations.common.observer import Observer
from sonarremedy.app.operations.common.place import Place
from sonarremedy.app.operations.recovery.engine import session_of
from sonarremedy.app.operations.recovery.runs import new_run
from sonarremedy.core.model.settings import Settings
from sonarremedy.tools.store.store import Store

from .project import CHECK


@contextmanager
def session_on(project, baseline=True, **settings):
    async def start(session):
        await session.workspace.open()
        await take_in(session, [])
        if baseline:
            await prove_baseline(session)

    place = Place.find(project.root, None)
    with closing(place.state.open()) as database:
        run = new_run(place, database, "")
        run.adopt(Settings.model_validate({"check": CHECK, **settings}).model_dump(mode="json"))
        with session_of(place, Store(database, run), Observer()) as session:
            asyncio.run(start(session))
            yield session
