import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sonarremedy.tools.advisory import Advisor, Score, hotspot_risk, legitimacy, precheck
from sonarremedy.tools.runners.environment import Secrets
from support.typesafe import KEY, typesafe_stand_in

DIFF = "-if x == None:\n+if x is None:"


@pytest.fixture
def typesafe(monkeypatch):
    with typesafe_stand_in(monkeypatch) as server:
        yield server


def ask(advisor, diff=DIFF):
    return precheck(advisor, "ruff:E711", "Comparison to None", diff)


def test_each_question_sends_its_facts_and_gives_the_probability(typesafe):
    advisor = Advisor(True)
    typesafe.script = lambda state: 0.9 if "diff" in state else 0
    assert ask(advisor) == Score(status="scored", probability=0.9)
    assert str(hotspot_risk(advisor, "python:S4790", "Weak hash", "md5(data)")) == "0.00"
    assert typesafe.states == [
        {"rule": "ruff:E711", "message": "Comparison to None", "diff": DIFF},
        {"rule": "python:S4790", "message": "Weak hash", "code": "md5(data)"},
    ]
    assert advisor.note is None


def test_it_takes_both_the_flag_and_the_key(typesafe, monkeypatch):
    unasked = Advisor(False)
    monkeypatch.setenv("TYPESAFE_API_KEY", " ")
    keyless = Advisor(True)
    assert (ask(unasked), ask(keyless), unasked.note, typesafe.requests) == (None, None, None, [])
    assert "TYPESAFE_API_KEY is not set" in keyless.note


def test_all_questions_share_the_cap_across_threads(typesafe):
    advisor = Advisor(True)
    with ThreadPoolExecutor(8) as pool:
        scores = list(
            pool.map(lambda n: (precheck, hotspot_risk, legitimacy)[n % 3](advisor, "r", "m", "c"), range(50))
        )
    assert len(typesafe.requests) == len(list(filter(None, scores))) == 20
    assert "cap of 20" in advisor.note


def test_a_resumed_run_keeps_its_count(typesafe):
    advisor = Advisor(True, calls=19)
    assert [bool(ask(advisor)) for _ in range(2)] == [True, False]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ((429, {}), "HTTP 429"),
        ((529, b"busy"), "HTTP 529"),
        ((307, {}), "HTTP 307"),
        ((200, b"<html>"), "no probability"),
        ((200, {"answers": {}}), "no probability"),
        *((wrong, "no probability") for wrong in (1.5, "0.5", True, None, float("nan"))),
    ],
)
def test_a_failure_is_a_score_and_ends_the_asking(typesafe, answer, reason):
    advisor = Advisor(True)
    typesafe.script = lambda state: answer
    score = ask(advisor)
    assert (score.status, score.probability) == ("error", None)
    assert reason in score.reason and reason in advisor.note
    assert ask(advisor) is None and len(typesafe.requests) == 1


def test_a_busy_service_is_asked_once_more(typesafe):
    typesafe.script = lambda state: (503, {}) if len(typesafe.requests) == 1 else 0.5
    assert ask(Advisor(True)).probability == 0.5


def test_one_refused_request_does_not_stop_the_next(typesafe):
    advisor = Advisor(True)
    typesafe.script = lambda state: 0.5 if state["diff"] else (422, {})
    assert [ask(advisor, diff).status for diff in ("", DIFF)] == ["error", "scored"]


def test_a_silent_server_times_out(typesafe):
    done = threading.Event()
    typesafe.script = lambda state: done.wait(30)
    assert "Timeout" in ask(Advisor(True, timeout=0.05)).reason
    done.set()


@pytest.mark.parametrize("key", ["wrong-key-value", "wrong-key\nvalue", "wrong-key-välue"])
def test_a_bad_key_is_not_repeated(typesafe, monkeypatch, key):
    monkeypatch.setenv("TYPESAFE_API_KEY", key)
    advisor = Advisor(True)
    score = ask(advisor)
    assert score.status == "error" and "wrong-key" not in f"{score}{advisor.note}"


@pytest.mark.parametrize(
    "code",
    [
        'password = "planted"',
        "db.apiKey: planted",
        'SECRET = (\n    "planted"\n)',
        'connect("postgres://me:planted@db/x")',
        'use("ghp_' + "planted0" * 4 + '")',
        'use("planted0123456789abcdef0123")',
        "-----BEGIN RSA PRIVATE KEY-----\nplanted\n-----END RSA PRIVATE KEY-----",
        "use('planted-by-name')",
        "use('planted-by-setting')",
        f"use('planted', '{KEY}')",
    ],
)
def test_secrets_are_never_sent(typesafe, monkeypatch, code):
    monkeypatch.setenv("SONAR_TOKEN", "planted-by-name")
    monkeypatch.setenv("MINE", "planted-by-setting")
    ask(Advisor(True, Secrets(["MINE"])), f"before()\n{code}\nafter()")
    sent = json.dumps(typesafe.requests)
    assert "planted" not in sent and KEY not in sent
    assert "before()" in sent and "after()" in sent


@pytest.mark.parametrize("rule", ["python:S2068", "secrets:S6290", "S105", "hotspot:auth", "gitleaks:generic"])
def test_a_finding_about_a_secret_is_not_asked_about(typesafe, rule):
    assert hotspot_risk(Advisor(True), rule, "Review this", "x = 'y'").status == "withheld"
    assert typesafe.requests == []


def test_long_or_undecodable_text_is_still_scored(typesafe):
    assert ask(Advisor(True), "\udcff" + "x = 1\n" * 5000).status == "scored"
    assert len(typesafe.states[0]["diff"]) == 6000
