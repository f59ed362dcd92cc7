"""Keeps the Markdown files and the rows in step. Each is compared with how both stood when they last agreed."""

import json
import os
import re
import sqlite3
import time
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, field
from typing import NamedTuple

from ...core.errors import UserError
from ...core.tracker.merge import CONFLICTS, in_conflict, merge_row
from ...core.tracker.rows import KINDS, Kind, Row, file_name
from .editing import Edit, uuid_for
from .folder import stamp_of
from .markdown import Page, page_text, read_page, sheet_of
from .reading import Tracker
from .writing import locked, replace_file


@dataclass
class Synced:
    imported: list[str] = field(default_factory=list[str])
    written: list[str] = field(default_factory=list[str])
    deleted: list[str] = field(default_factory=list[str])
    conflicts: list[str] = field(default_factory=list[str])
    notes: list[str] = field(default_factory=list[str])
    errors: list[str] = field(default_factory=list[str])
    """A file that cannot be read is left as it is, and so is its row."""


class _Agreed(NamedTuple):
    path: str
    stamp: str
    digest: bytes
    """Of the row's line."""


class _Found(NamedTuple):
    kind: Kind
    path: str
    stamp: str
    page: Page | None
    """None if the file is as it was."""


class Mirror:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker, self._folder = tracker, tracker.folder
        self._result, self._unreadable = Synced(), set[str]()
        self._kinds: list[Kind] = [kind for kind in KINDS if (tracker.folder.path / f"{kind}s").is_dir()]

    def sync(self, only: Collection[str] | None = None) -> Synced:
        """Hold the lock."""
        if not self._kinds:
            return self._result
        with closing(sqlite3.connect(self._folder.own_file("markdown-1.sqlite3"), 120)) as self._state, self._state:
            self._state.execute("CREATE TABLE IF NOT EXISTS agreed (id PRIMARY KEY, path, stamp, digest, sheet)")
            self._agreed = {
                n: _Agreed(*rest) for n, *rest in self._state.execute("SELECT id, path, stamp, digest FROM agreed")
            }
            self._edit, digests = Edit(self._tracker, ""), self._digests()
            found = self._scan(only)
            names = [n for n in {**digests, **self._agreed, **found} if only is None or n in only]
            names = [n for n in names if self._differs(n, found.get(n), digests.get(n))]
            # A new file's row must exist before another's parent or link names it.
            for name in names:
                self._guarded(name, found, self._create)
            for name in names:
                self._guarded(name, found, self._take_in)
            self._edit.write()
            digests = self._digests()
            for name in dict.fromkeys([*names, *self._edit.changed]):
                self._write_out(name, found.get(name), digests.get(name))
        return self._result

    def _digests(self) -> dict[str, bytes]:
        return {
            n: digest
            for n, kind, digest in self._tracker.cache.rows("SELECT id, kind, digest FROM items")
            if kind in self._kinds
        }

    def _scan(self, only: Collection[str] | None) -> dict[str, _Found]:
        by_path, found = {each.path: name for name, each in self._agreed.items()}, dict[str, _Found]()
        files: list[tuple[Kind, str]] = [(kind, path) for kind in self._kinds for path in self._files(kind)]
        for kind, path in files:
            file, name, page = self._folder.path / path, by_path.get(path, ""), None
            stamp = stamp_of(file)
            try:
                if not name or stamp != self._agreed[name].stamp:
                    page = read_page(kind, self._folder.inside(file))
                    name = page.name or name or (self._adopted(kind, path, page) if only is None else "")
                if name in found:
                    self._unreadable.add(name)
                    raise UserError(f"{file} and {found[name].path} both have the id {name}. Take it out of the copy.")
                if (row := self._tracker.find(name) if page else None) and row[0] != kind:
                    raise UserError(f"{file} has the id of the {row[0]} {name}. Move the file, or take the id out.")
            except UserError as error:
                self._result.errors.append(str(error))
                self._unreadable.update((name, path))
            else:
                found |= {name: _Found(kind, path, stamp, page)} if name else {}
        return found

    def _files(self, kind: Kind) -> list[str]:
        """Editors' own files start with a dot, a tilde or a hash."""
        folder = self._folder.inside(self._folder.path / f"{kind}s")
        paths = (f"{top}/{name}" for top, _, names in os.walk(folder) for name in names if name[0] not in ".~#")
        start = len(str(self._folder.path)) + 1
        return sorted(path[start:].replace(os.sep, "/") for path in paths if path.lower().endswith(".md"))

    def _adopted(self, kind: Kind, path: str, page: Page) -> str:
        """A kill before its id is written into the file must not make it twice."""
        uuid = uuid_for(path, repr(page.sheet))
        return self._tracker.id_of(uuid) or self._edit.create(kind, {"title": page.sheet["title"]}, uuid)["id"]

    def _differs(self, name: str, found: _Found | None, digest: bytes | None) -> bool:
        agreed = self._agreed.get(name)
        return name not in self._unreadable and not (agreed and found and not found.page and agreed.digest == digest)

    def _base(self, name: str) -> Row | None:
        return next(
            (json.loads(e) for (e,) in self._state.execute("SELECT sheet FROM agreed WHERE id = ?", (name,))), None
        )

    def _guarded(self, name: str, found: dict[str, _Found], step: Callable[[str, _Found | None], None]) -> None:
        before = dict(self._edit.changed) if found.get(name) and found[name].page else None
        try:
            if name not in self._unreadable:
                step(name, found.get(name))
        except UserError as error:
            self._edit.changed = self._edit.changed if before is None else before
            self._result.errors.append(f"In {self._folder.path / found[name].path}: {error}")
            self._unreadable.add(name)

    def _create(self, name: str, found: _Found | None) -> None:
        if not (found and found.page) or self._edit.find(name):
            return
        base = self._base(name)
        if base == found.page.sheet and not self._folder.markdown_rules:
            return
        if not base and found.page.created and not self._folder.markdown_rules:
            self._result.notes.append(f"{found.path} is left alone: {name} is not in the JSONL, as on another branch.")
            self._unreadable.add(name)
            return
        self._edit.create(found.kind, {"title": found.page.sheet["title"]}, uuid_for(name, found.page.created), name)

    def _take_in(self, name: str, found: _Found | None) -> None:
        if not (held := self._edit.find(name)):
            return
        (kind, row), base, markdown_rules = held, self._base(name), self._folder.markdown_rules
        sheet = sheet_of(kind, row)
        if not found:
            if markdown_rules and base == sheet and not self._result.errors:
                self._edit.delete(name)
                self._result.deleted.append(name)
        elif found.page and (wanted := self._wanted(name, found, found.page.sheet, base, sheet)) != sheet:
            self._apply(name, sheet, wanted)
            self._result.imported.append(name)
            self._result.conflicts += [name] * in_conflict(wanted)

    def _wanted(self, name: str, found: _Found, page: Row, base: Row | None, sheet: Row) -> Row:
        if not self._tracker.find(name) or (base is None and self._folder.markdown_rules):
            return page
        if base is not None:
            ours, theirs = (page, sheet) if self._folder.markdown_rules else (sheet, page)
            return merge_row(base, ours, theirs, ours_wins=True)
        if page != sheet:
            kept = self._folder.own_file(f"replaced-{name}-{int(time.time())}.md")
            kept.write_bytes((self._folder.path / found.path).read_bytes())
            self._result.notes.append(f"{found.path} differed from the JSONL, and is rewritten. It is kept as {kept}")
        return sheet

    def _apply(self, name: str, sheet: Row, wanted: Row) -> None:
        edit = self._edit
        edit.update(name, {key: wanted[key] for key in sheet if key != "relationships" and wanted[key] != sheet[key]})
        if CONFLICTS in wanted:
            edit.put(name, "conflict", {CONFLICTS: wanted[CONFLICTS]})
        for edge in (each for each in sheet["relationships"] if each not in wanted["relationships"]):
            edit.unlink(name, edge["to"], edge["type"])
        for edge in (each for each in wanted["relationships"] if each not in sheet["relationships"]):
            edit.link(name, edge["to"], edge["type"])

    def _write_out(self, name: str, found: _Found | None, digest: bytes | None) -> None:
        # An editor may have saved again since the file was read.
        if name in self._unreadable or (found and stamp_of(self._folder.path / found.path) != found.stamp):
            return
        if not (held := self._tracker.find(name)):
            if found:
                (self._folder.path / found.path).unlink()
                self._result.deleted.append(name)
            self._state.execute("DELETE FROM agreed WHERE id = ?", (name,))
            return
        kind, row = held
        path, sheet = found.path if found else self._new_path(kind, row), sheet_of(kind, row)
        file = self._folder.inside(self._folder.path / path)
        if kind not in self._kinds or (not found and (file.exists() or (name in self._agreed and self._result.errors))):
            return
        page = found and (found.page or read_page(kind, file))
        if not page or (page.name, page.sheet) != (name, sheet):
            text = page_text(kind, row, page.others if page else {})
            text = text.replace("\n", "\r\n") if page and b"\r\n" in file.read_bytes() else text
            replace_file(self._folder, file, text.encode(errors="replace"), durable=False)
            self._result.written.append(path)
        values = (name, path, stamp_of(file), digest, json.dumps(sheet))
        self._state.execute("INSERT OR REPLACE INTO agreed VALUES (?, ?, ?, ?, ?)", values)

    def _new_path(self, kind: Kind, row: Row) -> str:
        """A spec's `file_path` comes from the repository, so only a plain name is taken from it."""
        own = re.fullmatch(r"specs/\w[\w.-]*\.md", row.get("file_path") or "") if kind == "spec" else None
        return (
            own[0]
            if own and not (self._folder.path / own[0]).exists()
            else f"{kind}s/{file_name(row['id'], row['title'])}"
        )


def sync_markdown(tracker: Tracker) -> Synced:
    with locked(tracker.folder):
        tracker.cache.refresh()
        return Mirror(tracker).sync()


def require_synced(tracker: Tracker) -> None:
    if errors := sync_markdown(tracker).errors:
        raise UserError(errors[0])
