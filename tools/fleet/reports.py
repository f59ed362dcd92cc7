"""Exports that lie beside a manifest travel in the database, since a worker has no other way to them."""

import hashlib
import zlib
from base64 import b64decode, b64encode
from pathlib import Path

from ...core.errors import UserError
from ..store.database import Database

_LARGEST = 256 * 2**20


def digest_of_report(file: Path) -> str:
    if file.stat().st_size > _LARGEST:
        raise UserError(f"{file} is larger than {_LARGEST >> 20} MB. Split it, or give `analyzer` instead.")
    return hashlib.sha256(file.read_bytes()).hexdigest()


def store_report(database: Database, digest: str, file: Path) -> None:
    if not database.rows("SELECT digest FROM reports WHERE digest = ?", digest):
        packed = b64encode(zlib.compress(file.read_bytes())).decode()
        database.rows("INSERT INTO reports VALUES (?, ?) ON CONFLICT DO NOTHING", digest, packed)


def write_report(database: Database, digest: str, file: Path) -> Path:
    [(packed,)] = database.rows("SELECT data FROM reports WHERE digest = ?", digest)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(zlib.decompress(b64decode(packed)))
    return file
