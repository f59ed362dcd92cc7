import http.client
import sqlite3
import threading
from contextlib import closing
from urllib.parse import urlsplit

import httpx
import pytest

from support.github import Problem
from support.serving import SECRET, deliver, serving, until
from support.sonar_shop import DIFFERS, SHOP, analyse
from support.sonar_site import open_site

pytestmark = pytest.mark.slow

MINOR = ("--severity", "minor")
ELSEWHERE = "http://127.0.0.1:9"
PAYLOAD = {
    "serverUrl": ELSEWHERE,
    "taskId": "1",
    "status": "SUCCESS",
    "revision": "0" * 40,
    "project": {"key": "shop", "url": ELSEWHERE},
    "branch": {"name": "main", "type": "BRANCH", "isMain": True},
    "properties": {"sonar.analysis.repository": "stranger/shop"},
}


def unfinished(project):
    with closing(sqlite3.connect(project.root / ".sonarremedy/queue.sqlite3")) as database:
        return [due is not None for (due,) in database.execute("SELECT due FROM deliveries")]


def test_a_named_secret_must_be_set(project, sonar, github):
    assert "without a secret" in project.commit(SHOP).cli("serve", "--port", "0", "--webhook-secret-env", "OURS").error


def test_only_a_signed_delivery_of_a_good_analysis_counts_and_only_once(project, sonar, github):
    with serving(analyse(project.commit(SHOP)), *MINOR) as url:
        assert deliver(url, PAYLOAD, secret="forged") == httpx.post(url, json=PAYLOAD, verify=False).status_code == 401
        assert deliver(url, b" " * (2**20 + 1)) == 413
        assert httpx.post(url, content=iter([b" " * 2**19] * 3), verify=False).status_code == 413
        # More than the sockets hold, from a client that reads nothing until it has sent it all.
        with closing(http.client.HTTPConnection(urlsplit(url).netloc)) as plain:
            plain.request("POST", urlsplit(url).path, b" " * 15 * 2**20)
            assert plain.getresponse().status == 413
        assert deliver(url, b"[" * 9000) == deliver(url, {"status": 1}) == 400
        request = {"name": "../../x", "type": "PULL_REQUEST"}
        for useless in ({"status": "FAILED"}, {"project": {"key": "other"}}, {"branch": request}):
            assert deliver(url, PAYLOAD | useless) == 200
        assert unfinished(project) == []
        assert [deliver(url, each) for each in (PAYLOAD, PAYLOAD, PAYLOAD | {"taskId": "2"})] == [202, 200, 202]
        until(lambda: unfinished(project) == [False, False])
    assert [comment["thread"] for comment in github.comments] == [f"commits/{project.git('rev-parse', 'HEAD')}"]
    assert len(github.writes) == 1


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_kill_after_the_answer_loses_and_doubles_nothing(project, sonar, github, moment):
    posting, killed = threading.Event(), threading.Event()

    def hold(method, _):
        if method == "POST" and not posting.is_set():
            posting.set()
            killed.wait(120)
            raise Problem(502, "Lost")

    setattr(github, moment, hold)
    with serving(analyse(project.commit(SHOP)), *MINOR) as url:
        assert deliver(url, PAYLOAD) == 202
        assert posting.wait(120)
    killed.set()
    with serving(project, *MINOR) as url:
        assert deliver(url, PAYLOAD) == 200
        until(lambda: unfinished(project) == [False])
    assert len(github.comments) == 1


@pytest.mark.real_sonar
def test_the_real_servers_own_webhook_leads_to_one_comment_for_each_analysis(project, github, monkeypatch, tmp_path):
    with open_site("current", tmp_path) as site:
        key = site.new_key()
        monkeypatch.setenv("SONAR_HOST_URL", site.url)
        monkeypatch.setenv("SONAR_TOKEN", site.token)
        site.post("settings/set", key="sonar.validateWebhooks", value="false")
        site.post("projects/create", project=key, name=key)
        with serving(project, "--sonar-project", key, *MINOR) as url:
            site.post("webhooks/create", project=key, name="prompts", url=url, secret=SECRET)
            for number, name in enumerate(("old.py", "new.py"), 1):
                site.upload(project.commit({name: DIFFERS, ".gitignore": f".scannerwork\n#{number}\n"}).root, key)
                until(lambda number=number: unfinished(project) == [False] * number)
                assert len(github.comments) == number
        first, second = (comment["body"] for comment in github.comments)
        assert "old.py" in first and "S1940" in first and "new.py" in second and "old.py" not in second
        project.commit({"old.py": DIFFERS.replace("not a == b", "a != b")})
        site.upload(project.root, key)
        figures = project.cli("metrics", "--sonar-project", key, "--state", tmp_path / "none", "--json", *MINOR).json
        assert {each["path"]: each["outcome"] for each in figures["findings"]} == {
            "old.py": "fixed",
            "new.py": "unchanged",
        }
