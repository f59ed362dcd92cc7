"""The sandbox as a user meets it. The model is scripted, and every file and server is made here."""

import socket
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from sonarremedy.core.errors import UserError
from sonarremedy.core.guards.effects import new_effect
from sonarremedy.tools.runners import sandbox
from sonarremedy.tools.runners.allowed_paths import make_caches
from sonarremedy.tools.runners.choice import UNCONFINED, best_runner
from sonarremedy.tools.runners.home import without_passwords
from sonarremedy.tools.runners.sandbox import Grants, Sandbox
from sonarremedy.tools.runners.seatbelt import profile_for
from support.project import CHECK, cli
from support.sample_code import GOOD_EDIT, TWO_SAFE_FIXES, parsers
from support.scripted_model import rewriting

confined = pytest.mark.skipif(sys.platform != "linux" or not best_runner().confines, reason="needs a Linux sandbox")


def checking(code):
    return TWO_SAFE_FIXES | {"check.py": TWO_SAFE_FIXES["check.py"] + code}


@pytest.fixture
def no_sandbox_here(monkeypatch):
    monkeypatch.setattr(sandbox, "best_runner", lambda: UNCONFINED)


@confined
def test_what_is_red_only_inside_blocks_the_run_until_it_is_allowed(project):
    with socket.create_server(("127.0.0.1", 0)) as database:
        project.commit(checking(f"__import__('socket').create_connection({database.getsockname()})\n"))
        blocked = project.recover()
        assert blocked.code == 3 and "only inside the sandbox" in blocked.json["message"]
        assert project.recover("--allow-network").counts == {"fixed": 2}


@confined
def test_a_run_outside_fills_the_cache_that_the_checks_need_inside(project):
    jar = Path.home() / ".m2/repository/a.jar"
    download = f"(jar := __import__('pathlib').Path({str(jar)!r})).parent.mkdir(parents=True, exist_ok=True)\n"
    with socket.create_server(("127.0.0.1", 0)) as mirror:
        download += f"jar.exists() or __import__('socket').create_connection({mirror.getsockname()})\njar.touch()\n"
        assert project.commit(checking(download)).recover().counts == {"fixed": 2}


@confined
def test_a_link_that_a_check_leaves_does_not_get_files_outside_deleted(project, tmp_path):
    (notes := tmp_path / "notes.xml").write_text("<mine/>")
    link = f"(os := __import__('os')).path.islink('out') or os.symlink({str(tmp_path)!r}, 'out')\n"
    link += "print('<testsuite><testcase name=\"a\"/></testsuite>', file=open('r.xml', 'w'))\n"
    project.commit(checking(link) | {".gitignore": "out\n"})
    assert project.recover("--test-report", "r.xml", "--test-report", "out/*.xml").counts["fixed"] == 2
    assert notes.exists()


def test_a_projects_caches_are_made_where_its_tools_look(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADLE_USER_HOME", str(tmp_path))
    make_caches(["api/pom.xml", "build.gradle.kts", "a.py"])
    assert (tmp_path / "caches").is_dir() and (Path.home() / ".m2/repository").is_dir()
    assert not (Path.home() / ".npm").exists()


def test_a_repository_cannot_loosen_the_sandbox_unasked(project):
    project.commit(TWO_SAFE_FIXES)
    for line in ("no_sandbox = true", "allow_network = true", 'allow_read = ["~"]', 'allow_write = ["~"]'):
        project.write({".sonarremedy/config.toml": line})
        refused = project.recover()
        assert refused.code and "--approve-checks-sha256" in refused.error


def test_doctor_names_the_sandbox(project, monkeypatch):
    def named():
        return next(
            each["state"] for each in project.cli("doctor", "--json").json["checks"] if each["name"] == "sandbox"
        )

    assert named() == best_runner().name
    monkeypatch.setenv("SONARREMEDY_NO_SANDBOX", "true")
    assert named() == "unconfined"


def test_with_no_sandbox_an_edit_with_new_effects_runs_only_once_approved(project, model, tmp_path, no_sandbox_here):
    ran, files = tmp_path / "ran", parsers(1)
    [path] = [name for name in files if name != "check.py"]
    files["check.py"] += f"{files[path].replace(*GOOD_EDIT)!r} == open({path!r}).read() and open({str(ran)!r}, 'w')\n"
    model.script = rewriting(*GOOD_EDIT)
    assert project.commit(files).recover(*model.flags, "--review", "none").counts.get("blocked") and not ran.exists()
    assert project.cli("approve", "--all").code in (0, 3) and ran.exists()
    assert GOOD_EDIT[1] in project.on_branch(path)


@pytest.mark.parametrize(
    ("new", "waits"),
    [
        ("if ok:\n    remove(a)\n    remove(a)\n", True),
        ("if ok:\n    remove(b)\n", True),
        ("remove(a)\n", True),
        ("if (ok):\n    remove(a)  # Why.\n", False),
    ],
)
def test_which_edits_may_have_new_effects(new, waits):
    assert bool(new_effect("a.py", b"if ok:\n    remove(a)\n", new.encode())) == waits


@confined
def test_a_fleets_commands_never_leave_the_sandbox_or_name_their_way_to_a_file(tmp_path):
    (key := tmp_path / "key").touch()
    for foreign in (False, True):
        box = Sandbox(tmp_path / "run/tree", tmp_path / "clone", Grants(foreign=foreign))
        assert (key in box.terms(["cat", str(key)], {}, False, False)[1].readable) != foreign
        with box.loosened():
            assert box.terms(["make"], {}, True, False)[0].confines == foreign
    with pytest.raises(UserError, match="--allow-model-command"):
        box.grants.require_model_command("assistant -p")
    replace(box.grants, model_commands=["assistant -p"]).require_model_command("assistant -p")


@confined
@pytest.mark.slow
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_row_cannot_turn_a_workers_sandbox_off(fleet, tmp_path, monkeypatch):
    pytest.importorskip("dbos")
    monkeypatch.setattr("sonarremedy.tools.fleet.manifest._NOT_FOR_A_FLEET", {})  # As if written straight to the row.
    code = f"try:\n    open({str(tmp_path / 'ran')!r}, 'w')\nexcept OSError:\n    pass\n"
    fleet.add("cart", checking(code))
    fleet.submit(setup=[CHECK], no_sandbox=True, allow_write=[str(tmp_path)])
    [cart] = fleet.work()["repositories"]
    assert cart["findings"]["fixed"] == 2 and not (tmp_path / "ran").exists()


def test_a_worker_with_no_sandbox_does_not_start_unasked(tmp_path, no_sandbox_here):
    assert "give --no-sandbox" in cli("fleet", "worker", "--until-idle", "--state", tmp_path / "state", "--json").error


@pytest.mark.parametrize(
    "text",
    [
        "<settings><proxies><proxy><password>hunter2</password></proxy></proxies><url>mirror</url></settings>",
        "<settings><properties><sonar.token>hunter2</sonar.token></properties><!-- hunter2 -->mirror</settings>",
        '<c><packageSourceCredentials><a><add key="U" value="hunter2"/></a></packageSourceCredentials>mirror</c>',
        '<c><add key="http_proxy.password" value="hunter2" /><add key="a" value="https://u:hunter2@mirror" /></c>',
        "repo=mirror\r\nsigning.key=a\\\r\n  hunter2\r\nossrhPassword : hunter2\r\n",
        'npmRegistryServer: "mirror"\nnpmScopes:\n  a:\n    npmAuthToken: hunter2\n',
        '[url "https://hunter2@mirror/"]\n\textraHeader = Authorization: hunter2\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_keep_their_mirrors_and_lose_their_passwords(text, encoding):
    cleaned = without_passwords(text.encode(encoding))
    assert b"mirror" in cleaned and b"hunter2" not in cleaned


def test_the_profile_for_macos_keeps_paths_as_text_and_puts_the_deepest_last():
    *parameters, _, profile = profile_for({'/Users/a/w "x")': "write", "/Users": "hide"}, network=False)
    assert parameters == ["-D", "P0=/Users", "-D", 'P1=/Users/a/w "x")']
    assert profile.index('"P0"') < profile.index('"P1"') and "Users" not in profile and "(remote ip)" not in profile
