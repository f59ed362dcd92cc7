import asyncio
import os
import time
from pathlib import Path

import pytest
from platformdirs import user_cache_path

from sonarremedy.tools.coding_agents.discovery import discover
from support.stand_in_coder import VERSION, install


def available(**options):
    return [found.type for found in discover(**options) if found.available]


def test_programs_are_asked_for_their_version_without_secrets(programs, monkeypatch):
    monkeypatch.setenv("CODEX_API_KEY", "made-up-for-the-test")
    stand_in = install(programs, "codex")

    async def inside_a_loop():
        return discover()

    claude, codex, *_ = asyncio.run(inside_a_loop())
    assert (claude.program, claude.version, claude.available) == (None, None, False)
    assert (Path(codex.program), codex.version, codex.available) == (stand_in.program, VERSION, True)
    assert "CODEX_API_KEY" not in stand_in.version_calls[0]["environment"]


def test_an_answer_lasts_a_day_unless_refreshed(programs, monkeypatch):
    stand_in, now = install(programs, "codex"), time.time()
    for hours, refresh, asked in [(0, False, 1), (23, False, 1), (25, False, 2), (25, True, 3)]:
        monkeypatch.setattr(time, "time", lambda hours=hours: now + hours * 3600)
        assert (available(refresh=refresh), len(stand_in.version_calls)) == (["codex"], asked)


def test_new_broken_and_removed_programs_are_noticed(programs):
    codex = install(programs, "codex")
    assert available() == ["codex"]
    cursor = install(programs, "cursor")
    assert available() == ["codex", "cursor"]
    codex.program.write_text("#!/bin/sh\nexit 1\n")
    cursor.program.unlink()
    assert available() == []
    assert Path(discover()[1].program) == codex.program


def test_a_damaged_cache_is_replaced(programs):
    stand_in = install(programs, "copilot")
    (user_cache_path("sonarremedy", ensure_exists=True) / "agents.json").write_text("{")
    assert available() == available() == ["copilot"]
    assert len(stand_in.version_calls) == 1


@pytest.mark.skipif(os.name == "nt", reason="makes a symbolic link")
@pytest.mark.parametrize(("maker", "expected"), [("cursor-agent", ["cursor"]), ("another", [])])
def test_agent_counts_only_if_it_is_cursors(maker, expected, programs, tmp_path):
    program = install(tmp_path / maker, "cursor").program.rename(tmp_path / maker / "agent")
    (programs / "agent").symlink_to(program)
    assert available() == expected
