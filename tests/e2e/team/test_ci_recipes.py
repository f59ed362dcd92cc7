import os
import re
import shlex
import subprocess
import sysconfig

import pytest
import yaml

from sonarremedy.app.flags import FLAGS
from support.paths import ROOT
from support.project import CHECK, Project
from support.sample_code import TWO_SAFE_FIXES

PAGE = (ROOT / "docs/ci.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_each_recipe_is_yaml_and_uses_flags_that_exist():
    known = {f"--{key}".replace("_", "-") for flags in FLAGS.values() for key in flags}
    assert len(blocks("yaml")) == 3
    for recipe in blocks("yaml"):
        [call] = re.findall(r"sh ci/recover.sh.*", yaml.safe_dump(yaml.safe_load(recipe), width=999))
        assert {word for word in shlex.split(call) if word.startswith("--")} <= known


@pytest.mark.slow
def test_the_script_carries_a_run_to_the_next_job(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    project.commit(TWO_SAFE_FIXES | {"ci/recover.sh": blocks("sh")[0]})

    def job(name, cache, *words):
        project.git("clone", "--quiet", ".", str(tmp_path / name))
        clone = Project(tmp_path / name).write(cache)
        clone.git("checkout", "--quiet", "--detach")
        subprocess.run(["sh", "ci/recover.sh", "--check", CHECK, *words], cwd=clone.root, check=True)
        return clone

    first = job("first", {}, "--limit", "1")
    second = job("second", {"recovery/state.gz": (first.root / "recovery/state.gz").read_bytes()})
    assert second.branch == first.branch
    project.git("am", str(second.root / "recovery/fixes.patch"))
    assert "class Box:" in project.read("boxes.py") and 'return "hello"' in project.read("names.py")
