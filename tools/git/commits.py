"""Writes many commits with one process. They need no identity, signing or hooks."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from .command import Git

AUTHOR_NAME = "SonarRemedy"
AUTHOR_EMAIL = "sonarremedy@localhost"
AS_OURSELVES = {"user.name": AUTHOR_NAME, "user.email": AUTHOR_EMAIL, "commit.gpgSign": "false"}


@dataclass(frozen=True)
class File:
    path: str
    mode: str
    content: bytes | None
    """None deletes it."""


@dataclass(frozen=True)
class Commit:
    message: str
    time: int
    files: tuple[File, ...]


def write_commits(git: Git, branch: str, parent: str, commits: Sequence[Commit]) -> list[str]:
    """Puts the commits on top of `parent`, points the branch at the last, and gives their ids."""
    stream = [f"feature done\nreset refs/heads/{branch}\nfrom {parent}\n".encode()]
    for mark, commit in enumerate(commits, start=1):
        header = (
            f"commit refs/heads/{branch}\nmark :{mark}\ncommitter {AUTHOR_NAME} <{AUTHOR_EMAIL}> {commit.time} +0000\n"
        )
        stream += [header.encode(), _data(commit.message.encode(errors="replace"))]
        for file in commit.files:
            if file.content is None:
                stream.append(b"D %s\n" % _quoted(file.path))
            else:
                stream += [b"M %s inline %s\n" % (file.mode.encode(), _quoted(file.path)), _data(file.content)]
        stream.append(f"\nget-mark :{mark}\n".encode())
    return git.run("fast-import", "--quiet", "--force", feed=b"".join([*stream, b"done\n"])).decode().split()


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _quoted(path: str) -> bytes:
    return b'"%s"' % os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
