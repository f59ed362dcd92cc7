"""A lab around a few committed files, for the comparers that need only a compiler."""

import asyncio
import subprocess

from sonarremedy.core.model.check import Check
from sonarremedy.core.proof.sameness import Pair, Versions
from sonarremedy.tools.comparers.lab import Lab
from sonarremedy.tools.git.checkout import Checkout
from sonarremedy.tools.git.worktree import Worktree
from sonarremedy.tools.runners.allowed_paths import make_caches
from sonarremedy.tools.runners.environment import Secrets
from sonarremedy.tools.runners.sandbox import Grants
from sonarremedy.tools.runners.shell import Shell


def lab_with(folder, files, checks=(), sandbox=True):
    root = folder / "tree"
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *command], cwd=root, check=True)
    (folder / "lab").mkdir()
    make_caches(files)
    shell = Shell(root, root, "", Secrets(), (), 120, Grants(write=[str(folder / "lab")], no_sandbox=not sandbox))
    worktree = Worktree(root, Checkout(root, ""), "main")
    worktree.marker("cloned").touch()
    return Lab(worktree, shell, folder / "lab", list(files), [*map(Check.parse, checks)], dict, None)


def verdicts(comparer, lab, edits):
    """`edits` gives, by name, a path and then each old text with its replacement."""
    pairs = []
    for name, (path, *texts) in edits.items():
        before = after = lab.worktree.read(path)
        for old, new in zip(texts[::2], texts[1::2], strict=True):
            assert old.encode() in after, (name, old)
            after = after.replace(old.encode(), new.encode())
        pairs.append(Pair(name, (Versions(path, before, after),)))
    return asyncio.run(comparer.compare(lab, pairs))
