"""The manifest, and what a fleet says with no worker."""

import socket
import subprocess
import sys

import pytest

from support.project import cli

CART = '[[repository]]\nurl = "git@example.com:shop/cart.git"\ncheck = ["pytest -q"]\n'
TILL = '[[repository]]\nurl = "https://example.com/shop/till"\n'
DEFAULTS = '[defaults]\ncheck = "make test"\nmodel = "gpt-4o-mini"\n'


def submit(fleet, text, *words):
    fleet.manifest.write_bytes(text.encode() if isinstance(text, str) else text)
    return fleet.cli("fleet submit", fleet.manifest, *words)


def actions(result):
    return [each["action"] for each in result.json["repositories"]]


def test_a_plan_writes_nothing_and_submitting_again_doubles_nothing(fleet):
    planned = submit(fleet, DEFAULTS + CART + TILL)
    assert '["pytest -q"]' in planned.out and '["make test"]' in planned.out and "--execute" in planned.out
    assert "There is no fleet" in fleet.cli("fleet status").error

    assert actions(submit(fleet, DEFAULTS + CART + TILL, "--execute", "--json")) == ["added", "added"]
    fleet.json("fleet cancel", "--all")
    as_saved = b"\xef\xbb\xbf" + (DEFAULTS + TILL + CART).replace("\n", "\r\n").encode()
    assert actions(submit(fleet, as_saved, "--execute", "--json")) == ["unchanged", "unchanged"]
    assert fleet.statuses() == {"cart": "cancelled", "till": "cancelled"}

    by_https = CART.replace("git@example.com:", "https://example.com/")
    assert actions(submit(fleet, DEFAULTS + by_https, "--execute", "--json")) == ["changed"]
    assert "until `fleet retry` names them" in submit(fleet, DEFAULTS + by_https).out
    assert fleet.json("fleet retry")["repositories"] == fleet.json("fleet retry", "--all")["repositories"] == []
    assert fleet.statuses() == {"cart": "cancelled", "till": "cancelled"}
    assert fleet.json("fleet retry", "git@example.com:shop/till.git")["repositories"] == ["example.com/shop/till"]
    assert fleet.json("fleet retry", "--cancelled")["repositories"] == ["example.com/shop/cart"]
    assert fleet.repositories()["cart"]["url"] == "https://example.com/shop/cart.git"
    assert "fleet worker" in fleet.json("fleet status")["next"]


def test_a_limit_stays_until_a_manifest_names_it(fleet):
    def limits(text):
        assert submit(fleet, text, "--execute").code == 0
        return {name: value for name, value in fleet.json("fleet status")["limits"].items() if value is not None}

    assert limits(f"[fleet]\nmax-cost = 50\n{CART}") == limits(CART) == {"max_cost": 50}
    assert limits("[fleet]\nrequests_per_minute = 600\n") == {"max_cost": 50, "requests_per_minute": 600}
    assert "so `max_cost` cannot hold. Give `price`" in submit(fleet, f'{CART}model = "openai/ours"\n').error
    assert limits("[fleet]\nmax_cost = false\n") == {"requests_per_minute": 600}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "names no repository"),
        (CART.replace("[[repository]]", "[repository]"), "double brackets"),
        (CART.replace("repository", "repositories"), "`repositories`"),
        ("repository = [1]", "a table for repository 1"),
        (f"{CART}checks_ = 1", "Did you mean `checks`"),
        (f"{CART}requests_per_minute = 1", "under [fleet]"),
        (f"{CART}workers = 0", "`workers` of repository 1"),
        (f"[defaults]\nworker = 2\n{CART}", "`worker` of [defaults]"),
        (f"[fleet]\nmax_cost = -1\n{CART}", "`max_cost` of [fleet]"),
        (f"[fleet]\nmax_cost = true\n{CART}", "`max_cost` of [fleet]"),
        (f'{CART}copy = [".env"]', "`setup`"),
        (f'{CART}folder = "../other"', "inside the repository"),
        (f'{CART}export = "/nowhere/found.sarif"', "no file here"),
        (f'{CART}branch = "--upload-pack=x"', "hyphen"),
        (f"{CART}pull_requests = {{ most = 1 }}", "pull_requests.most"),
        (f'{CART}pat_env = "ghp_{"A1" * 18}"', "name of a variable"),
        (TILL.replace("https://", "https://user:hunter2hunter2@"), "credentials"),
        (TILL.replace("https://", ""), "is no URL"),
        (f"{CART}pull_requests = {{ max-open = 0 }}", "pull_requests.max_open"),
        (CART + TILL, "No checks are named"),
        (CART + CART.replace("git@example.com:", "ssh://git@example.com/"), "1 and 2"),
        (CART.replace("pytest -q", "pytest && ruff check"), "example.com/shop/cart"),
        ('[[repository]]\ncheck = "x"', "`url`"),
        (f"format_version = 2\n{CART}", "later SonarRemedy"),
        (CART.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_manifest_names_its_cause_and_stores_nothing(tmp_path, text, cause):
    (file := tmp_path / "fleet.toml").write_bytes(text.encode() if isinstance(text, str) else text)
    result = cli("fleet", "submit", file, "--execute", "--state", tmp_path / "state")
    assert (result.code, cause in result.error) == (1, True), result.error
    assert not (tmp_path / "state").exists() and "hunter2" not in result.error and "A1A1" not in result.error


def test_a_name_must_fit_one_repository(fleet):
    submit(fleet, f'{CART.replace("shop", "old")}{CART}{CART}branch = "release/2"\n', "--execute")
    assert "fits 2 names" in fleet.cli("fleet cancel", "cart").error
    assert "no repository or run" in fleet.cli("fleet cancel", "art").error
    assert fleet.cli("fleet cancel").code == fleet.cli("fleet cancel", "cart", "--all").code == 2
    assert fleet.json("fleet cancel", "cart@release/2")["repositories"] == ["example.com/shop/cart@release/2"]
    assert fleet.json("fleet cancel", "https://example.com/shop/cart.git")["repositories"] == ["example.com/shop/cart"]
    assert "has no run" in fleet.cli("report", "--run", "cart@release/2").error
    assert fleet.json("review") == {"repositories": []}
    assert "Nothing that you named" in fleet.cli("approve", "--all").error


@pytest.mark.parametrize(
    "secret",
    [
        *(
            f":{password}@127.0.0.1:{{}}/x"
            for password in ("hunter2", "hun%zzter2", "hun@ter2", "hun/ter2", "hun?ter2")
        ),
        *(f"@127.0.0.1:{{}}/x?password={password}" for password in ("hunter2", "hun@ter2")),
    ],
)
def test_a_database_that_does_not_answer_is_one_line_with_no_password(secret):
    pytest.importorskip("psycopg")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = cli("fleet", "status", "--database-url", f"postgresql://fleet{secret.format(deaf.getsockname()[1])}")
    assert result.code and "URL" in result.error and "hun" not in result.err and "ter2" not in result.err


@pytest.mark.slow
def test_only_a_worker_needs_dbos_and_only_postgres_its_driver(tmp_path):
    (tmp_path / "fleet.toml").write_text(CART)
    without = "import sys; sys.modules.update(dict.fromkeys(['dbos', 'psycopg', 'sqlalchemy']))"
    program = [sys.executable, "-c", f"{without}\nfrom sonarremedy.app.cli import main; main()"]

    def run(*words):
        done = subprocess.run([*program, *words], cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, "[fleet]" in done.stderr

    assert run("demo") == run("fleet", "submit", "fleet.toml", "--execute") == run("fleet", "status") == (0, False)
    assert run("fleet", "worker") == run("fleet", "status", "--database-url", "postgresql://127.0.0.1/x") == (1, True)
