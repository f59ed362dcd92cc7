"""A fleet's throughput and sizing. The model is scripted, behind real LiteLLM calls; Postgres, git and checks are real.

Usage: python benchmarks/fleet.py FOLDER [throughput] [quick_model] [sizing] [queueing]
"""

import asyncio
import json
import shutil
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psutil
from projects import run
from scale import Figures, measured, repository, rounded
from scripted import Fleet, Postgres, ScriptedModel, editing_flagged_lines

from sonarremedy.app.operations.fleet.places import Fleet as FleetPlace
from sonarremedy.app.operations.fleet.review import fleet_inbox
from sonarremedy.app.operations.fleet.status import fleet_status
from sonarremedy.core.model.fleet import Order
from sonarremedy.core.model.run import Run, Spend
from sonarremedy.core.model.settings import Settings
from sonarremedy.tools.fleet.address import FleetAddress
from sonarremedy.tools.fleet.pool import FleetPool
from sonarremedy.tools.fleet.repositories import Roster
from sonarremedy.tools.llm.budget import Budget, Price
from sonarremedy.tools.store.database import RUN_TABLES, Database
from sonarremedy.tools.store.store import Store

LIMITS = {"max_cost": 10**6}
SETTINGS = {"price": [1, 5], "review": "none"}
THOUSAND_FINDINGS = [4] * 250


def model_of(latency: float, answering: Callable[[float], object] = float) -> ScriptedModel:
    def script(prompt: str) -> str:
        time.sleep(latency)
        answering(time.monotonic())
        return editing_flagged_lines(prompt, {"E722": lambda line: line.replace("except:", "except Exception:")})

    return ScriptedModel(script)


def add_remote(fleet: Fleet, name: str, findings: list[int]) -> None:
    source = repository(fleet.root / "source", findings)
    run(source, "git", "clone", "--quiet", "--bare", ".", fleet.root / "remotes" / f"{name}.git")
    fleet.remotes[name] = None


def _work(fleet: Fleet, workers: int) -> float:
    """Seconds, from the start of the worker processes to their end."""
    started = time.monotonic()
    for worker in [fleet.start("--until-idle") for _ in range(workers)]:
        assert worker.communicate() and worker.returncode == 0
    return time.monotonic() - started


def throughput(root: Path, server: Postgres, repositories: int = 12, files: int = 48, latency: float = 10) -> Figures:
    whole, started = {}, {}
    for workers in (1, 4):
        answers: list[float] = []
        with Fleet(root / str(workers), server.new_database()) as fleet, model_of(latency, answers.append) as model:
            for number in range(repositories):
                add_remote(fleet, f"shop{number}", [1] * files)
            fleet.submit(model, LIMITS, **SETTINGS)
            whole[workers] = _work(fleet, workers)
            started[workers] = time.monotonic() - answers[0]
            assert fleet.json("fleet status")["findings"]["fixed"] == len(model.requests) == repositories * files
    spans = {"with start-up": whole, "from the first answer": started}
    return {name: {"seconds, 1": of[1], "seconds, 4": of[4], "ratio": of[1] / of[4]} for name, of in spans.items()}


def quick_model(root: Path, server: Postgres) -> Figures:
    """The workers' own computing weighs more, and four of them share the machine's cores."""
    return throughput(root, server, latency=4)


def _gauges(server: Postgres, database: Database, worker: psutil.Process) -> dict[str, float]:
    own = psutil.Process(int((server.folder / "data" / "postmaster.pid").read_text().split()[0]))
    postgres = sum(own.cpu_times()[:4])
    for each in own.children():
        with suppress(psutil.NoSuchProcess):
            postgres += sum(each.cpu_times()[:2])
    [(size, log, writes)] = database.rows(
        "SELECT pg_database_size(current_database()), pg_current_wal_lsn() - '0/0', txid_current()"
    )
    cores = {"worker core-seconds": sum(worker.cpu_times()[:4]), "Postgres core-seconds": postgres}
    return cores | {
        "seconds": time.monotonic(),
        "MB stored": size / 2**20,
        "MB logged": int(log) / 2**20,
        "commits": writes,
    }


def _one_repository(fleet: Fleet, server: Postgres, database: Database, model: ScriptedModel, name: str) -> Figures:
    """On the worker that is running."""
    add_remote(fleet, name, THOUSAND_FINDINGS)
    worker, asked, peaks = psutil.Process(fleet.workers[-1].pid), len(model.requests), [(0, 0)]
    before = _gauges(server, database, worker)
    fleet.submit(model, LIMITS, **SETTINGS)
    while not Roster(database).idle():
        sql = "SELECT COUNT(*) FROM pg_stat_activity WHERE application_name LIKE 'worker-%'"
        peaks.append((worker.memory_info().rss / 2**20, database.rows(sql)[0][0]))
        time.sleep(0.5)
    used = {key: value - before[key] for key, value in _gauges(server, database, worker).items()}
    assert fleet.json("fleet status", name)["findings"]["fixed"] == sum(THOUSAND_FINDINGS)
    tokens = fleet.json("status", "--run", name)["spend"]
    most = dict(zip(("worker MB", "connections"), map(max, zip(*peaks, strict=True)), strict=True))
    return (
        used
        | most
        | {"requests": len(model.requests) - asked, "tokens": tokens["input_tokens"] + tokens["output_tokens"]}
    )


def _copy(database: Database, name: str, times: int) -> None:
    """A repository's rows, as if so many more like it had been recovered."""
    roster = Roster(database)
    [source] = [each for each in roster.all() if each.name.endswith(name)]
    for number in range(times):
        with roster.changing(roster.add(Order(f"https://example.com/copy/{number}")).key) as member:
            member.state, member.outcomes, member.run = source.state, source.outcomes, f"{member.key}0000"
            values = (member.run, source.run, member.run, source.run)
            database.rows("INSERT INTO runs SELECT ?, used, REPLACE(data, ?, ?) FROM runs WHERE id = ?", *values)
            for table in RUN_TABLES:
                sql = (
                    "SELECT column_name FROM information_schema.columns WHERE table_name = ? ORDER BY ordinal_position"
                )
                columns = ", ".join(column for (column,) in database.rows(sql, table)[1:])
                database.rows(
                    f"INSERT INTO {table} SELECT ?, {columns} FROM {table} WHERE run = ?", member.run, source.run
                )
    database.rows("ANALYZE")


def _ask_without_pause(url: str, number: int, seconds: float = 10) -> float:
    async def ask(budget: Budget) -> int:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            async with budget.reserve(1000, 500, Price(1e-9, 1e-9)):
                budget.charge(1000, 900, 100, 1e-6)
        return budget.spend.requests

    with closing(FleetAddress.find(url).open()) as database:
        roster = Roster(database)
        roster.claim(key := roster.add(Order(f"https://example.com/asking/{number}")).key, "asking/1")
        roster.bind(key, "asking/1")
        store = Store(database, Run(f"{key}0000", 0, "", "", None, [""], "", {}))
        return asyncio.run(ask(Budget(Spend(), store.save_spend, Settings(), FleetPool(database)))) / seconds


def _timed(work: Callable[[], object]) -> float:
    started = time.monotonic()
    work()
    return time.monotonic() - started


def sizing(root: Path, server: Postgres) -> Figures:
    address = FleetAddress.find(url := server.new_database())
    with Fleet(root, url) as fleet, model_of(0) as model, closing(address.open(create=True)) as database:
        worker = fleet.start()
        _one_repository(fleet, server, database, model, "warming")
        figures = {"1,000 findings, database empty": _one_repository(fleet, server, database, model, "first")}
        _copy(database, "first", 997)
        figures["1,000 findings, database full"] = _one_repository(fleet, server, database, model, "last")
        standing, status, _ = measured(root, "fleet", "status", *fleet.flags)
        figures["full"] = {
            "repositories": len(standing["repositories"]),
            "findings": standing["findings"]["total"],
            "MB stored": database.rows("SELECT pg_database_size(current_database())")[0][0] / 2**20,
            "seconds, fleet status": status,
            "seconds, the page's status": _timed(lambda: fleet_status(address)),
            "seconds, report of one": measured(root, "report", "--run", "first", *fleet.flags)[1],
            "seconds, an answer by an unknown id": measured(root, "approve", "0123456789", *fleet.flags)[1],
        }
        before = _gauges(server, database, psutil.Process(worker.pid))
        time.sleep(20)
        idle = _gauges(server, database, psutil.Process(worker.pid))
        figures["an idle worker, cores"] = {key: (idle[key] - before[key]) / 20 for key in idle if "core" in key}
        worker.terminate()
        worker.wait()
        fleet.remotes = {"parked": None}
        add_remote(fleet, "parked", THOUSAND_FINDINGS)
        fleet.submit(model, LIMITS, **SETTINGS | {"review": "all"})
        fleet.work()
        waiting = _timed(lambda: fleet_inbox(FleetPlace.at(address), None))
        figures["full"]["seconds, the review page with 1,000 waiting"] = waiting
    for processes in (1, 4, 16):
        with ProcessPoolExecutor(processes) as pool:
            numbers = range(processes * 100, processes * 101)
            figures[f"requests admitted a second, {processes}"] = sum(
                pool.map(_ask_without_pause, [url] * processes, numbers)
            )
    return figures


def queueing(root: Path, server: Postgres, repositories: int = 1000) -> Figures:
    """The queue alone: each remote is missing, so each turn fails at its clone."""
    with Fleet(root, server.new_database()) as fleet:
        fleet.remotes = dict.fromkeys(f"missing{number}" for number in range(repositories))
        figures = {"seconds, submit": _timed(fleet.submit), "seconds, submit again": _timed(fleet.submit)}
        figures["seconds, 4 workers"] = _work(fleet, 4)
        assert fleet.json("fleet status")["statuses"] == {"failed": repositories}
    return figures


if __name__ == "__main__":
    benchmarks = {each.__name__: each for each in (throughput, quick_model, sizing, queueing)}
    for chosen in sys.argv[2:] or benchmarks:
        shutil.rmtree(folder := Path(sys.argv[1]).resolve() / f"fleet-{chosen}", ignore_errors=True)
        folder.mkdir(parents=True)
        with Postgres(durable=True) as postgres:
            print(chosen, json.dumps(rounded(benchmarks[chosen](folder, postgres))), flush=True)
