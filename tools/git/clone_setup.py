"""Makes a private clone like the user's checkout, from local objects only."""

import shutil
from pathlib import Path

from .command import Git

_COPIED_SETTINGS = r"^(core\.(autocrlf|eol|sparsecheckout.*)|filter\.lfs\..*)$"
_COPIED_FILES = ("info/attributes", "info/exclude", "info/sparse-checkout")


def clone_of(source: Git, target: Git) -> None:
    """With no files yet. It has no remote, so that no check can push to the user's repository by accident."""
    options = ("--quiet", "--shared", "--no-checkout", "--origin=origin", "--config=core.longpaths=true")
    source.run("clone", *options, "--", ".", str(target.folder))
    target.run("remote", "remove", "origin")
    for name, value in source.settings(_COPIED_SETTINGS).items():
        target.run("config", name, value)
    for name in _COPIED_FILES:
        if (file := source.inner_path(name)).is_file():
            (target.folder / ".git" / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(file, target.folder / ".git" / name)


def match_checkout(source: Git, target: Git) -> list[str]:
    """Fills large files and submodules. Names the submodules that the checkout does not have."""
    store = source.folder / source.text("rev-parse", "--git-common-dir") / "lfs"
    if (store / "objects").is_dir():
        target.run("config", "lfs.storage", str(store.resolve()))
        target.attempt("lfs", "checkout")
    if not (target.folder / ".gitmodules").is_file():
        return []
    missing: list[str] = []
    for head, _, path in (item.partition("\t") for item in target.paths("ls-files", "--stage", "-z")):
        if head.startswith("160000") and (target.folder / path).is_dir():
            missing += _submodule(source.below(path), target.below(path), head.split()[1], Path(path))
    return missing


def _submodule(source: Git, target: Git, commit: str, path: Path) -> list[str]:
    if not (source.folder / ".git").exists() or not source.commit_of(commit):
        return [path.as_posix()]
    if not (target.folder / ".git").exists():
        clone_of(source, target)
    if not target.commit_of(commit):
        target.run("fetch", "--quiet", "--no-tags", "--update-shallow", str(source.folder), commit)
    target.run("checkout", "--quiet", "--force", "--detach", commit)
    return [(path / inner).as_posix() for inner in match_checkout(source, target)]
