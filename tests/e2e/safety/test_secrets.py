"""No secret in a repository or in a check's output leaves or is stored, and fixes still land with the right bytes."""

import asyncio
import base64
import gzip
import json
import os
import random
import re
import sqlite3
import sys
import textwrap
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from sonarremedy.core.secrets.patterns import PLACEHOLDER
from sonarremedy.tools.runners.environment import Secrets
from sonarremedy.tools.runners.run import run_process
from support import bug_team
from support.outside_agent import answer
from support.project import CHECK, Project
from support.scripted_model import in_turn, rewriting

# All made up.
TOKEN = "ghp_" + "q7Lm2Xw9Rt4Zb8Kc1Vn6Hy3Jd5Fs0Gp7Ae2U"
PRINTED = "glpat-" + "Wd4Nc7Yt1Bx9Mk2Qr6Ls"
KEY = textwrap.wrap(base64.b64encode(random.Random(2).randbytes(120)).decode(), 64)
SECRETS = [TOKEN, PRINTED, "Tr0ub4dor", "plain-but-secret", *KEY]
BEGIN, END = (f"-----{mark} PRIVATE KEY-----" for mark in ("BEGIN", "END"))
PEM = "\n".join([BEGIN, *KEY, END])
LOGIN = f'''def login(user):
    key = """{PEM}"""
    extra = "plain-but-secret"
    return key, extra, "{TOKEN}" if user == None else "db://me:Tr0ub4dor@h"
'''.replace("\n", "\r\n")
FIXED = LOGIN.replace("== None", "is None")
FILES = {
    "login.py": LOGIN,
    "ruff.toml": '[lint]\nselect = ["E711"]\nunfixable = ["ALL"]\n',
    "check.py": f'from login import login\nlogin(1)\nassert login(None)[2][0] == "g", {PRINTED[::-1]!r}[::-1]\n',
}


@pytest.fixture(autouse=True)
def given(monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "plain-but-secret")


def leaks(*texts):
    """Also inside base64, in which the state holds bytes."""
    text = "\n".join(map(str, texts))
    for word in re.findall(r'"([\w+/-]{16,}={0,2})"', text):
        text += base64.urlsafe_b64decode(word[: len(word) // 4 * 4]).decode(errors="replace")
    return [secret for secret in SECRETS if secret[-12:] in text]


def stored(project):
    state = project.root / ".sonarremedy"
    with closing(sqlite3.connect(state / "queue.sqlite3")) as database:
        rows = "\n".join(database.iterdump())
    return rows + "".join(file.read_text("latin-1") for file in state.rglob("*") if file.is_file())


def test_the_search_for_leaks_sees_them():
    assert leaks(json.dumps(base64.b64encode(LOGIN.encode()).decode())) == [s for s in SECRETS if s != PRINTED]


@pytest.mark.parametrize("refusal", ["AssertionError: [masked secret]", "It changes behaviour"])
def test_a_fix_on_a_line_with_secrets_waits_and_lands_whole(project, model, tmp_path, monkeypatch, refusal):
    if "AssertionError" in refusal:  # The wrong edit must get as far as the checks.
        monkeypatch.setattr("sonarremedy.agents.proof.behaviour.comparers", list)
    model.script = in_turn(rewriting("== None", "is not None"), rewriting("== None", "is None"))
    assert project.commit(FILES).recover(*model.flags, "--review", "all").counts == {"blocked": 1}
    assert refusal in model.prompts[1]
    reports = [project.cli("report", "--format", form).out for form in ("html", "markdown", "json")]
    assert PLACEHOLDER.search(reports[0])
    archive = tmp_path / "state.gz"
    project.json("state export", archive)
    assert not leaks(*model.prompts, *reports, stored(project), gzip.decompress(archive.read_bytes()).decode())
    assert 'INSERT INTO "format" VALUES(2)' in stored(project), "an earlier release must refuse it"
    assert json.loads(gzip.decompress(archive.read_bytes()))["sonarremedy_state"] == 2
    project.json("approve", project.report()["fixes"][0]["id"])
    assert project.on_branch("login.py") == FIXED
    assert not leaks(stored(project), project.git("log", "--all"))
    assert os.name == "nt" or archive.stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_a_fix_lands_whole_in_another_clone_that_lacks_the_variable(project, model, tmp_path, monkeypatch):
    model.script = rewriting("== None", "is None")
    flags = (*model.flags, "--review", "all")
    run = project.commit(FILES).recover(*flags).json["run"]
    project.json("state export", archive := tmp_path / "state.gz")
    monkeypatch.delenv("DEPLOY_TOKEN")
    project.git("clone", "--quiet", ".", str(tmp_path / "other"))
    other = Project.at(tmp_path / "other")
    other.git("config", "user.name", "Tester")
    other.git("config", "user.email", "tester@example.com")
    other.json("state import", archive, "--execute")
    other.recover("--run", run, *flags)
    other.json("approve", other.report()["fixes"][0]["id"])
    assert (other.on_branch("login.py"), len(model.prompts)) == (FIXED, 1)


def test_an_analyzers_fix_that_repeats_a_secret_is_stored_without_it(project):
    files = {"a.py": f'A = f"{TOKEN}"\n', "check.py": "import a\n", "ruff.toml": '[lint]\nselect = ["F541"]\n'}
    project.commit(files).recover(check=f"{CHECK} --fail".replace("check.py", "absent.py"))
    assert not leaks(stored(project))
    assert project.recover().counts == {"fixed": 1}
    assert project.on_branch("a.py") == f'A = "{TOKEN}"\n'
    assert not leaks(stored(project))


def test_no_half_of_a_token_is_left_where_long_output_is_cut(tmp_path):
    command = [sys.executable, "-S", "-c", f"print('{TOKEN} ' * 30_000)"]
    finished = asyncio.run(run_process(command, tmp_path, os.environ, 60))
    assert set(finished.output.split()) == {TOKEN, "[cut]"}


def test_a_variable_is_masked_as_programs_print_it(monkeypatch):
    monkeypatch.setenv("SHOP_SECRET", value := 'first "line" of it\nsecond line & end')
    monkeypatch.setenv("DB_PASSWORD", "postgres")
    said = Secrets().redact(f"{value} {json.dumps(value)} {quote(value)} postgres")
    assert said == '[SHOP_SECRET]\n[SHOP_SECRET] "[SHOP_SECRET]" [SHOP_SECRET] postgres'


@pytest.mark.slow
def test_a_placeholder_that_the_model_spoils_never_lands(project, model):
    def spoiling(prompt):
        return PLACEHOLDER.sub("SECRET_0000aaaa", rewriting("== None", "is None")(prompt))

    model.script = spoiling
    assert project.commit(FILES).recover(*model.flags).counts == {"failed": 1}
    assert "stands for no secret" in model.prompts[1]


def test_an_analyzers_message_is_masked(project, tmp_path):
    place = {"physicalLocation": {"artifactLocation": {"uri": "login.py"}, "region": {"startLine": 7}}}
    result = {"ruleId": "X1", "message": {"text": f"{TOKEN} or plain-but-secret"}, "locations": [place]}
    log = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [result]}]}
    (export := tmp_path / "report.sarif").write_text(json.dumps(log))
    project.commit(FILES).recover("--export", export)
    assert project.report()["left"][0]["message"] == "[masked secret] or [DEPLOY_TOKEN]"
    assert not leaks(stored(project), project.cli("prompts").out)


@pytest.mark.parametrize("reads_the_file", [pytest.param(False, marks=pytest.mark.slow), True])
def test_an_outside_agent_gets_placeholders_and_may_quote_either(project, reads_the_file):
    project.commit(FILES).recover()
    [job] = project.json("run", "--execute")["jobs"]
    text = Path(job["job_path"]).read_text("utf-8")
    assert not leaks(text)
    line = (LOGIN if reads_the_file else json.loads(text)["regions"][0]["text"]).splitlines()[-1]
    answer(job, (line, line.replace("== None", "is None")))
    assert project.json("run", "--resume", "--execute")["receipts"][0]["result"] == "recorded"
    assert not leaks(stored(project))
    project.cli("integrate", "--execute")
    assert project.on_branch("login.py") == FIXED


def test_a_bug_fix_sees_no_secret_and_keeps_them_all(project, model):
    case = bug_team.Case(project, model)
    basket = bug_team.BASKET.replace("len(prices)", f'len(prices)  # {TOKEN}\n\n\nKEY = """{PEM}"""')
    project.commit({"basket.py": basket})
    needs = [{"kind": "search", "target": KEY[1][:6]}, {"kind": "history", "target": "basket.py:6-11"}]
    needs += [{"kind": "lines", "target": "basket.py:10-11"}]

    def develop(prompt):
        line = re.search(r"    return total\(prices\) / .*", prompt)[0]
        edit = bug_team.edit("basket.py", line, f"    if not prices:\n        return 0\n{line}")
        return bug_team.development(edit, bug_team.new_test())

    roles = {"investigator": [{"needs": needs}, bug_team.DIAGNOSIS], "developer": develop}
    case.through("--review", "all", report=f"{bug_team.REPORT} for {PRINTED}", **roles)
    assert not leaks(*model.prompts, stored(project))
    case.answer("approve")
    fixed = basket.replace("    return total", "    if not prices:\n        return 0\n    return total")
    assert project.git("show", f"{case.branches[0]}:basket.py") == fixed.strip()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_state_is_for_its_owner_alone_also_an_older_one(project):
    project.commit(FILES).recover(check=CHECK.replace("check.py", "absent.py"))
    project.recover()
    state = project.root / ".sonarremedy"

    def open_to_others():
        return [path.name for path in (state, *state.rglob("*")) if path.stat().st_mode & 0o077]

    assert {"logs", "jobs", "queue.sqlite3", "checkpoints.sqlite3"} <= {path.name for path in state.iterdir()}
    assert open_to_others() == []
    for path in (state, *state.rglob("*")):
        path.chmod(0o755)
    project.write({".sonarremedy/config.toml": ""})
    project.cli("status")
    assert open_to_others() == ["config.toml"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_folder_of_the_users_keeps_its_mode(project, tmp_path):
    (state := tmp_path / "shared").mkdir()
    (state / "notes.txt").write_text("mine")
    before = [path.stat().st_mode for path in (state, state / "notes.txt")]
    project.commit(FILES).recover("--state", state)
    assert [path.stat().st_mode for path in (state, state / "notes.txt")] == before
    assert (state / "queue.sqlite3").stat().st_mode & 0o077 == 0
