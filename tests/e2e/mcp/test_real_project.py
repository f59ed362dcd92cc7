"""Each official client recovers part of Python-Markdown. REMEDY_TEST_DOWNLOADS may name a folder that keeps it."""

import json
import os
import shutil
import subprocess
from importlib import import_module
from pathlib import Path

import pytest

from support.mcp_client import SERVER, Person, over_stdio, proposal
from support.paths import TESTS
from support.project import Project

pytestmark = pytest.mark.slow

TYPESCRIPT_CLIENT = "@modelcontextprotocol/client@2.6.0"
RULES = ["SIM102", "RET505", "UP009"]
PATHS = ["markdown/blockparser.py", "markdown/core.py", "tests/test_syntax"]
MERGED_CONDITIONS = (
    """if processor.test(parent, blocks[0]):
                    if processor.run(parent, blocks) is not False:
                        # run returns True or None
                        break""",
    """if processor.test(parent, blocks[0]) and processor.run(parent, blocks) is not False:
                    # run returns True or None
                    break""",
)


@pytest.fixture(scope="module")
def benchmark():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(TESTS.parent / "benchmarks")
        return import_module("projects")


@pytest.fixture(scope="module")
def original(benchmark, tmp_path_factory):
    """Downloads come before the environment is scrubbed."""
    scratch = tmp_path_factory.mktemp("markdown")
    return benchmark.fresh_copy("markdown", Path(os.environ.get("REMEDY_TEST_DOWNLOADS", scratch)), scratch / "copy")


@pytest.fixture(scope="module")
def driver(benchmark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    benchmark.run(folder, "npm", "install", "--prefix", str(folder), "--ignore-scripts", TYPESCRIPT_CLIENT)
    return shutil.copy(TESTS / "support" / "mcp_client.mjs", folder)


@pytest.fixture
def markdown(original, tmp_path):
    return Project(shutil.copytree(original, tmp_path / "markdown"))


@pytest.fixture
def settings(benchmark):
    _, analyzer, _, check = benchmark.PROJECTS["markdown"].flags
    return {"analyzer": [analyzer], "check": [check], "rule": RULES, "path": PATHS, "review": "all"}


def left(benchmark, root):
    words = ("ruff", "check", "--isolated", "--no-cache", "--output-format", "json", "--select", ",".join(RULES))
    return len(json.loads(benchmark.run(root, *words, *PATHS, check=False).stdout))


def assert_recovered(benchmark, project, before, result):
    assert (result["status"], result["findings"]["fixed"], left(benchmark, project.root)) == ("done", before, 0)
    assert MERGED_CONDITIONS[1] in project.read("markdown/blockparser.py")
    assert project.git("status", "--porcelain") == ""
    benchmark.run(project.root, *benchmark.PROJECTS["markdown"].check)


def test_the_python_client(benchmark, markdown, settings):
    before = left(benchmark, markdown.root)
    with over_stdio(markdown.root, person := Person()) as assistant:
        assert assistant.settled(assistant("recover", **settings, execute=True))["status"] == "awaiting_proposals"
        [job] = assistant("jobs")["jobs"]
        result = assistant.settled(assistant("propose", proposals=[proposal(job, MERGED_CONDITIONS)]))
        for _ in range(before):
            if result["status"] == "blocked":
                result = assistant.settled(assistant("recover", execute=True))
        assert assistant("land", execute=True, wait=500)["findings"] == before
    assert any("and processor.run" in question for question in person.read)
    assert_recovered(benchmark, markdown, before, result)


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_typescript_client(benchmark, markdown, settings, driver, mode, version):
    before = left(benchmark, markdown.root)
    given = {"server": SERVER, "repo": str(markdown.root), "settings": settings, "mode": mode}
    command = ["node", driver, json.dumps(given | {"edits": [MERGED_CONDITIONS]})]
    seen = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    assert (seen["version"], seen["landed"]["findings"], seen["progress"] > 0) == (version, before, True)
    assert {verdict["accepted"] for verdict in seen["verdicts"]} == {True}
    assert "unittest" in seen["questions"][0]
    assert any("and processor.run" in question for question in seen["questions"])
    assert_recovered(benchmark, markdown, before, seen["result"])
