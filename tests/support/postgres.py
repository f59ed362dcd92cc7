"""A real Postgres on loopback, from Debian's or conda-forge's package."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

_AS_ANOTHER = {"user": "nobody", "extra_groups": []} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}
"""Postgres refuses to run as root."""


def programs():
    """The folder of `initdb`, or None."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


class Postgres:
    def __init__(self, durable=False):
        self.folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        if _AS_ANOTHER:
            shutil.chown(self.folder, "nobody")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._run("initdb", "--username=fleet", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        with (self.folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = '127.0.0.1'\nport = {self.port}\nunix_socket_directories = ''\n")
            settings.write(f"fsync = {durable}\n")
        self.start()

    def _run(self, program, *words):
        command = [programs() / program, "--pgdata", self.folder / "data", *words]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **_AS_ANOTHER)

    def start(self):
        self._run("pg_ctl", "start", "--log", self.folder / "log")

    def crash(self):
        """With no checkpoint and no word to its clients, so that the next start recovers from the log."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def url(self, name="postgres"):
        return f"postgresql://fleet@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        import psycopg

        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {(name := f'fleet_{uuid.uuid4().hex}')}")
        return self.url(name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)
