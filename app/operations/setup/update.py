"""Pulls SonarRemedy's own clone, and installs it again."""

import tomllib
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel

from ....core.errors import UserError
from ....core.model.project import without_user
from ....core.text.jsonc import value_at
from ....tools.config.installation import install, installer, origin
from ....tools.files.text_file import read_text
from ....tools.git.checkout import Checkout
from ....tools.git.command import complaint
from ..common.observer import Observer


class Updated(BaseModel):
    source: str
    commits: int | None
    """Those that were pulled. None without a clone."""
    before: str
    after: str


def update(path: Path | None, observer: Observer) -> Updated:
    known, before, words = origin(), version("sonarremedy"), installer()
    if clone := path or known.clone:
        folder = _our_clone(clone.resolve())
        observer.say(f"Pulling {folder}")
        source, commits = str(folder), _pull(Checkout.find(folder))
        words += ["--constraint", "constraints.txt"] * (folder / "constraints.txt").is_file()
        words += ["--editable"] * known.editable + [source]
    elif known.requirement:
        folder, source, commits = Path(), without_user(known.requirement), None
        # pip takes a new commit with the same version for what it has.
        words += ["--upgrade", "--force-reinstall", known.requirement]
    else:
        raise UserError("This copy was not installed from a clone or a git URL. Give --path the folder of a clone.")
    observer.say(f"Installing {source}")
    return Updated(source=source, commits=commits, before=before, after=install(words, folder))


def _our_clone(folder: Path) -> Path:
    with suppress(tomllib.TOMLDecodeError, NotADirectoryError):
        if value_at(tomllib.loads(read_text(folder / "pyproject.toml")), ("project", "name")) == "sonarremedy":
            return folder
    raise UserError(f"{folder} is not a clone of SonarRemedy. Give --path the folder of one.")


def _pull(checkout: Checkout) -> int:
    git, start = checkout.git, checkout.head()
    if not git.commit_of("@{upstream}"):
        raise UserError(f"{checkout.root} is on no branch that follows a remote. Check out one that does.")
    pulled = git.attempt("pull", "--quiet", "--ff-only", "--no-rebase", "--no-autostash")
    if pulled.returncode:
        raise UserError(f"`git pull` failed in {checkout.root}: {complaint(pulled)} Fix that there, and try again.")
    return int(git.text("rev-list", "--count", f"{start}..HEAD"))
