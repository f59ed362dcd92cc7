"""Where a fleet keeps all that it knows."""

import os
import re
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock
from platformdirs import user_state_path

from ...core.errors import Unknown, UsageError, UserError
from ...core.model.fix import short_id
from ..files.private import make_folder
from ..runners.commands import command_line
from ..store.database import SCHEMA, Database
from ..store.sqlite import Sqlite

URL_VARIABLE = "SONARREMEDY_DATABASE_URL"
FILE_NAME = "fleet.sqlite3"

_HOST = r"(?:[^@/?:,\[]*|\[[^\]@]*\])(?::\d*)?"
_URL = re.compile(
    rf"postgresql://(?:(?P<user>[^:@/?]*)(?::[^@/]*)?@)?(?P<place>{_HOST}(?:,{_HOST})*(?:/[^@?]*|(?![^/]*@)))"
    r"(?:\?(?P<query>.*))?"
)
"""As libpq splits it. In any other, libpq would take part of a password for the host, and quote it."""
_SCHEMA = f"""{SCHEMA}
CREATE TABLE IF NOT EXISTS members (
    key TEXT PRIMARY KEY, name TEXT UNIQUE NOT NULL, state TEXT NOT NULL, unsent INTEGER NOT NULL,
    worker TEXT NOT NULL, holder TEXT NOT NULL, run TEXT NOT NULL, data TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS members_by_state ON members (state, unsent);
CREATE TABLE IF NOT EXISTS workers (id TEXT PRIMARY KEY, expires DOUBLE PRECISION NOT NULL);
CREATE TABLE IF NOT EXISTS allowance (id INTEGER PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS holds (
    id TEXT PRIMARY KEY, member TEXT NOT NULL, input INTEGER NOT NULL, output INTEGER NOT NULL,
    cost DOUBLE PRECISION NOT NULL);
CREATE TABLE IF NOT EXISTS reports (digest TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS checkpoints (run TEXT PRIMARY KEY, id TEXT NOT NULL, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS checkpoint_writes (
    run TEXT, checkpoint TEXT, task TEXT, position INTEGER, data TEXT NOT NULL,
    PRIMARY KEY (run, checkpoint, task, position));
INSERT INTO allowance VALUES (1, '{{}}') ON CONFLICT DO NOTHING;
"""


def require_extra(module: str) -> None:
    if not find_spec(module):
        raise UserError("This needs the extra `fleet`. In SonarRemedy's clone, run: pip install '.[fleet]'")


@dataclass(frozen=True)
class FleetAddress:
    file: Path | None = None
    url: str = ""
    """Of Postgres. It may hold a password, so it is never shown."""
    flags: tuple[str, ...] = ()
    """What a later command needs, to find the same fleet."""

    @classmethod
    def find(cls, url: str | None = None, state: Path | None = None) -> "FleetAddress":
        if url and state:
            raise UsageError("--database-url and --state each say where the fleet is kept. Give one of them.")
        if state:
            return cls(state.resolve() / FILE_NAME, flags=("--state", str(state.resolve())))
        text = (url or os.environ.get(URL_VARIABLE, "")).strip()
        if not text:
            return cls(user_state_path("sonarremedy") / "fleet" / FILE_NAME)
        scheme, _, rest = text.partition("://")
        if scheme == "sqlite" and rest.startswith("/") and rest[1:]:
            file = Path(rest[1:]).resolve()
            return cls(file, flags=("--database-url", f"sqlite:///{file}") * bool(url))
        named = "--database-url" if url else URL_VARIABLE
        if scheme.partition("+")[0] not in ("postgres", "postgresql") or not rest:
            raise UsageError(f"{named} names no database. Give postgresql://USER@HOST/DATABASE or sqlite:///FILE.")
        if not _URL.fullmatch((found := cls(url=f"postgresql://{rest}")).url):
            raise UsageError(f"{named} is no valid URL. In a user's name or a password, write @ as %40 and / as %2F.")
        return cls(url=found.url, flags=("--database-url", found.shown) * bool(url))

    @property
    def shown(self) -> str:
        if not (parts := _URL.fullmatch(self.url)):
            return str(self.file)
        user, place, query = parts.groups("")
        kept = "&".join(part for part in query.split("&") if part and "password" not in part.partition("=")[0])
        return f"postgresql://{user}{'@' * bool(user)}{place}{'?' * bool(kept)}{kept}"

    @property
    def home(self) -> Path:
        """A folder that stands for the fleet on this machine. It need not exist."""
        return self.file.parent if self.file else user_state_path("sonarremedy") / "fleet" / short_id(self.shown)

    def command(self, *words: str) -> str:
        return command_line(["sonarremedy", *words, *self.flags])

    def may_exist(self) -> bool:
        return not self.file or self.file.is_file()

    def setting_up(self) -> AbstractContextManager[object]:
        """SQLite does not wait when two processes give a new file its journal at once."""
        return FileLock(self.file.with_suffix(".lock")) if self.file else nullcontext()

    def open(self, client: str = "sonarremedy", create: bool = False) -> Database:
        if not self.file:
            require_extra("psycopg")
            from ..store.postgres import Postgres

            database = Postgres(self.url, client, self.shown)
            if database.prepare(_SCHEMA, create):
                return database
            database.close()
        elif create or self.file.is_file():
            make_folder(self.file.parent)
            with self.setting_up():
                return Sqlite(self.file.parent, self.file.name, _SCHEMA)
        raise Unknown(f"There is no fleet in {self.shown}. Start one with `sonarremedy fleet submit FILE --execute`.")

    def open_to_look(self) -> Database:
        """An empty one where there is none, so that nothing is written."""
        try:
            return self.open()
        except Unknown:
            return Sqlite(None, schema=_SCHEMA)
