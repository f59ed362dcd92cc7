"""Finds out which fixes of a saved report were made for the files as they are now."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache, partial
from hashlib import sha256

from ...core.model.run import branch_of
from ..git.command import Git
from ..git.revision import Revision, Unreadable
from .linters import RUFF
from .reported import ReportedFinding
from .ruff_fixes import renew_ruff_fixes


def vouch(git: Git, revision: Revision, by_path: Mapping[str, list[ReportedFinding]]) -> None:
    """Marks those fixes as `current`. The others count only as far as their report quotes what they replace."""
    contents, of_ruff = dict[str, bytes](), defaultdict[str, list[ReportedFinding]](list)
    silent: defaultdict[str, list[ReportedFinding]] = defaultdict(list)
    differing = cache(partial(_differing, git, revision.commit))
    for path, items in by_path.items():
        try:
            content = revision.read(path)
        except Unreadable:
            continue
        digest = sha256(content).hexdigest()
        for item in items:
            if item.tool == RUFF:
                contents[path] = content
                of_ruff[path].append(item)
            elif (fix := item.fix) and fix.sha256:
                item.fix = fix._replace(current=fix.sha256.lower() == digest)
            elif fix and fix.commit:
                changed = differing(fix.commit)
                item.fix = fix._replace(current=changed is not None and path not in changed)
            elif (
                fix
                and fix.source is None
                and not (item.snippet and {r.where for r in fix.replacements} == {item.where})
            ):
                silent[path].append(item)
    renew_ruff_fixes(git.folder, contents, of_ruff)
    for item in (item for path in _never_changed(git, revision, silent.keys()) for item in silent[path]):
        item.fix = item.fix and item.fix._replace(current=True)


def _differing(git: Git, base: str, scanned: str) -> set[str] | None:
    """None if this clone lacks the commit."""
    return set(git.differing(commit, base)) if (commit := git.commit_of(scanned)) else None


def _never_changed(git: Git, revision: Revision, paths: Collection[str]) -> set[str]:
    """The files of which git knows one version only, on any branch, before any amend, and in the checkout."""
    if not paths or git.text("rev-parse", "--is-shallow-repository") == "true":
        return set()
    visited = (git.ask("rev-list", "--walk-reflogs", "HEAD", "--") or "").split()
    unchanged = {path for path in paths if path.isprintable()} - set(git.differing(revision.commit))
    if not unchanged:
        return unchanged
    ours = branch_of("*")
    branches = (f"--exclude={ours}", "--branches", f"--exclude=*/{ours}", "--remotes")
    layout = ("--format=", "--raw", "-z", "--root", "--no-renames", "--no-abbrev", "--no-show-signature")
    feed = os.fsencode("\n".join([revision.commit, *visited, "--", *unchanged, ""]))
    fields = os.fsdecode(git.run("log", *layout, "--full-history", *branches, "--stdin", feed=feed)).split("\0")
    changes = zip(fields[::2], fields[1::2], strict=False)
    return unchanged - {
        path for how, path in changes if path in unchanged and revision.paths[path].sha != how.split()[3]
    }
