"""Keeps what a release stored and offered, as tests for later ones. docs/formats.md says when to run it.

Usage: python scripts/format_samples.py [--pin | --pin-afresh]
"""

import argparse
import inspect
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import pins
from support.scenes import SCENES
from support.stand_ins import stand_ins
from support.stored import SAMPLES, World

CURRENT = SAMPLES / "1"
"""Where new samples go. A release that raises any format takes the next number."""
_KEPT = ("PATH", "LANG", "SYSTEMROOT", "COMSPEC", "PATHEXT")
_HOMES = ("HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA")


def sample_of(name: str) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as scratch:
        root, ours = Path(scratch).resolve(), [str(SAMPLES.parents[1]), str(Path.home()) + os.sep, sys.base_prefix]
        variables = {key: os.environ[key] for key in _KEPT if key in os.environ} | {"GIT_CONFIG_NOSYSTEM": "1"}
        with mock.patch.dict(os.environ, variables | dict.fromkeys(_HOMES, str(root / "home")), clear=True):
            world, wanted = World(root), list(inspect.signature(SCENES[name]).parameters)[1:]
            if "github" in wanted:
                world.add_remote()
            with stand_ins(world, wanted) as servers:
                SCENES[name](world, **servers)
            texts = world.pack()
    for file, text in texts.items():
        # SQLite dumps a blob in hexadecimal.
        if any(path in text or path.encode().hex().upper() in text for path in (root.name, *ours)):
            sys.exit(f"{name}/{file} names a folder of this machine. Add it to the world's blanks.")
    return texts


def add_samples() -> None:
    for name in SCENES:
        if (folder := CURRENT / name).exists():
            print(f"{name}: kept")
            continue
        for file, text in sample_of(name).items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(text.encode())
        print(f"{name}: written")


def pin(afresh: bool) -> None:
    for name, describe in pins.PINNED.items():
        now = describe()
        if broken := pins.broken(pins.read(name), now):
            print("\n".join(broken))
            if not afresh:
                sys.exit(f"{name} was not changed. Bring those back, or use --pin-afresh if they were never released.")
        pins.write(name, now)
        print(f"{name}: {len(now)} names")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="With no flag, writes the samples that are missing.")
    parser.add_argument("--pin", action="store_true", help="Pin the fields and the surface that have been added.")
    parser.add_argument("--pin-afresh", action="store_true", help="Also forget pins that no release had.")
    options = parser.parse_args()
    if options.pin or options.pin_afresh:
        pin(options.pin_afresh)
    else:
        add_samples()
