"""Recovers real projects with Sonar's local analyzers, no model and default review.

Usage: python benchmarks/sonar_local.py FOLDER [NAME ...] [--openrewrite alone|as-fixer] [--verify scan|server]

`--openrewrite` runs OpenRewrite's Apache-licensed recipes on the Java projects instead, counted by the same scan.
`--verify` takes the branch of the last run, and tests and scans it afresh, or asks a real SonarQube. That needs
SONAR_HOST_URL and SONAR_TOKEN of a server that scripts/sonarqube.py started. commons-cli needs Maven 3.9.
"""

import argparse
import json
import os
import re
import secrets
import shutil
import sys
import time
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
from projects import FOR_PAIRS, Project, fresh_copy, run, sonarremedy

from sonarremedy.tools.runners.commands import command_line

MAVEN = ("mvn", "-B", "-q", "test")
FOR_JAVA_17 = ("-Dmaven.compiler.source=1.8", "-Dmaven.compiler.target=1.8", "-Danimal.sniffer.skip", "-Djacoco.skip")
PROJECTS = {
    "json": Project("f9b5587c87aaf02e4a5ed1991d48d6c05993624a", MAVEN, "https://github.com/stleary/JSON-java"),
    "commons-cli-1.4": Project(
        "f7153c3c10cc8060d3858a6a90d7ddccd0b3533e", (*MAVEN, *FOR_JAVA_17), "https://github.com/apache/commons-cli"
    ),
    "dd-plist": Project("e8d35a67fae335c764c2717dcc6276ae9ce45b03", MAVEN, "https://github.com/3breadt/dd-plist"),
    "snakeyaml": Project("e6eb1b7274ea42aceb4194b56392ab42954e1120", MAVEN, "https://github.com/snakeyaml/snakeyaml"),
    "boltons": FOR_PAIRS["boltons"],
    "commons-cli-0a68ae0": Project(
        "0a68ae0e826bb08eb59bda9bae7ec5d84008b62a", MAVEN, "https://github.com/apache/commons-cli"
    ),
}
# Later releases of the recipes are not under the Apache licence.
OPENREWRITE = (
    "org.openrewrite.maven:rewrite-maven-plugin:5.46.1:run",
    "-Drewrite.recipeArtifactCoordinates=org.openrewrite.recipe:rewrite-static-analysis:1.21.0",
)
# Its common set, and each other recipe that it tags with a rule which these projects break.
RECIPES = """
    AvoidBoxedBooleanExpressions BigDecimalDoubleConstructorRecipe CombineSemanticallyEqualCatchBlocks
    CommonStaticAnalysis HiddenField HideUtilityClassConstructor MissingOverrideAnnotation RemoveRedundantTypeCast
    RemoveUnusedLocalVariables RemoveUnusedPrivateFields RemoveUnusedPrivateMethods ReplaceDuplicateStringLiterals
    TernaryOperatorsShouldNotBeNested UnnecessaryThrows UseCollectionInterfaces UseLambdaForFunctionalInterface
    UseStringReplace
"""
SCANNER = "org.sonarsource.scanner.maven:sonar-maven-plugin:5.5.0.6356:sonar"


def timed(root: Path, log: Path, *words: str) -> dict[str, int]:
    """CPU time is sampled, since that of a process which is killed, as the engine is, reaches no parent."""
    started, cpu = time.monotonic(), 0.0
    with log.open("wb") as out:
        process = psutil.Popen([shutil.which(words[0]) or words[0], *words[1:]], cwd=root, stdout=out, stderr=out)
        while process.poll() is None:
            with suppress(psutil.Error):
                cpu = max(cpu, sum(sum(each.cpu_times()[:4]) for each in (process, *process.children(recursive=True))))
            time.sleep(0.5)
    return {"seconds": round(time.monotonic() - started), "cpu seconds": round(cpu)}


def scan(project: Project, root: Path) -> Counter[str]:
    """The findings in scope at HEAD, by rule."""
    plan = sonarremedy(root, "recover", "--sonar-local", "--check", command_line(project.check), "--fresh")
    return Counter({each["rule"]: each["findings"] for each in plan["plan"]["rules"]})


def openrewrite(project: Project, without: Collection[str] = ()) -> tuple[str, ...]:
    recipes = ",".join(f"org.openrewrite.staticanalysis.{name}" for name in RECIPES.split() if name not in without)
    return (*(word for word in project.check if word != "test"), *OPENREWRITE, f"-Drewrite.activeRecipes={recipes}")


def recover(project: Project, root: Path, log: Path, *flags: str) -> dict[str, object]:
    command = (sys.executable, "-m", "sonarremedy.app", "recover", "--sonar-local", "--execute")
    times = timed(root, log, *command, "--check", command_line(project.check), *flags)
    report = sonarremedy(root, "report")
    Path(f"{log}.json").write_text(json.dumps(report), encoding="utf-8")
    if not report.get("branch"):
        return {"stopped": f"See {log}"}
    counts = report["findings"]
    return {
        "in scope": counts["total"] - counts["skipped"],
        "fixed": counts["fixed"],
        "parked": counts["blocked"],
        "refused": report["refusals"],
        **times,
    }


def verify(project: Project, root: Path, log: Path) -> dict[str, object]:
    report = json.loads(Path(f"{log}.json").read_bytes())
    run(root, "git", "switch", "--detach", report["branch"])
    after = scan(project, root)
    return {
        "left by a fresh scan": after.total(),
        "false claims": (after - Counter(each["rule"] for each in report["left"])).total(),
        "tests pass": run(root, *project.check, check=False).returncode == 0,
    }


def restore_broken(project: Project, root: Path) -> list[str]:
    """Code that does not compile cannot be scanned, so those files are put back, as a user would."""
    restored: list[str] = []
    while True:
        output = run(root, *project.check, "-DskipTests", check=False).stdout
        named = set(re.findall(r"\w+", " ".join(re.findall(r"\[ERROR\] \S+\.java:\[.*", output))))
        changed = run(root, "git", "diff", "--name-only").stdout.splitlines()
        if not (files := [each for each in changed if Path(each).stem in named]):
            return [Path(each).name for each in restored]
        run(root, "git", "restore", *files)
        restored += files


def rewrite_alone(project: Project, root: Path, log: Path) -> dict[str, object]:
    before = scan(project, root)
    times, crashed = timed(root, log, *openrewrite(project)), list[str]()
    # One recipe that crashes ends the whole run, so it is left out.
    while (found := re.search(r"\] +org\.openrewrite\.staticanalysis\.(\w+)", log.read_text())) and (
        found[1] in RECIPES.split() and found[1] not in crashed
    ):
        crashed.append(found[1])
        times = timed(root, log, *openrewrite(project, crashed))
    broken = restore_broken(project, root)
    if run(root, "git", "commit", "-qam", "Rewrite", check=False).returncode:
        return {"stopped": f"See {log}"}
    after = scan(project, root)
    return {
        "in scope": before.total(),
        "crashed": crashed,
        "files that did not compile": broken,
        "closed": dict((before - after).most_common()),
        "new": dict((after - before).most_common()),
        "left by a fresh scan": after.total(),
        "tests pass": run(root, *project.check, check=False).returncode == 0,
        **times,
    }


def on_a_server(project: Project, root: Path, log: Path) -> dict[str, object]:
    """Holds what the run says it fixed against two analyses, by file and rule."""
    report, key = json.loads(Path(f"{log}.json").read_bytes()), f"local-{secrets.token_hex(2)}"
    http = httpx.Client(base_url=os.environ["SONAR_HOST_URL"], auth=(os.environ["SONAR_TOKEN"], ""), timeout=60)

    def analysed(commit: str) -> Counter[tuple[str, str]]:
        run(root, "git", "switch", "--detach", commit)
        run(root, *project.check, "-DskipTests", SCANNER, f"-Dsonar.projectKey={key}")
        while any(http.get("api/ce/activity_status").json()[state] for state in ("pending", "inProgress")):
            time.sleep(1)
        asked = {"components": key, "resolved": "false", "ps": 500}
        pages = (http.get("api/issues/search", params=asked | {"p": page}).json()["issues"] for page in range(1, 21))
        return Counter((each["component"].partition(":")[2], each["rule"]) for page in pages for each in page)

    before, after = analysed("main"), analysed(report["branch"])
    left = Counter((each["path"], each["rule"]) for each in report["left"])
    return {
        "before": before.total(),
        "after": after.total(),
        "closed": (before - after).total(),
        "new": (after - before).total(),
        "claimed": report["findings"]["fixed"],
        "open there, and not left here": [f"{path} {rule}" for path, rule in (after - left).elements()],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=list(PROJECTS))
    parser.add_argument("--openrewrite", choices=("alone", "as-fixer"))
    parser.add_argument("--verify", choices=("scan", "server"))
    arguments = parser.parse_args()
    folder, peer = arguments.folder.resolve(), arguments.openrewrite
    for name in (name for name in arguments.names if not (peer and PROJECTS[name].python)):
        project, root = PROJECTS[name], folder / "runs" / f"{name}{f'-{peer}' * bool(peer)}"
        log = root.with_name(f"{root.name}.log")
        if not arguments.verify:
            shutil.rmtree(root, ignore_errors=True)
            fresh_copy(name, folder / "downloads", root, project)
        if arguments.verify:
            result = (verify if arguments.verify == "scan" else on_a_server)(project, root, log)
        elif peer == "alone":
            result = rewrite_alone(project, root, log)
        else:
            common = openrewrite(project, without=set(RECIPES.split()) - {"CommonStaticAnalysis"})
            result = recover(project, root, log, *("--allow-network", "--fixer", command_line(common)) * bool(peer))
        print(json.dumps({name: result}), flush=True)


if __name__ == "__main__":
    main()
