"""Finds a Java project's source folders, and asks its build which libraries it uses."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePath

from ....core.errors import UserError
from ...runners.commands import parse_command
from ..lab import Lab

HARNESS = Path(__file__).parent / "harness"
_BUILD_SECONDS = 300
_PACKAGE = re.compile(rb"^\s*package\s+([\w.]+)\s*;", re.MULTILINE)
_MAVEN_SETTING = re.compile(r"\(f\) (basedir|compilePath|testPath|classpathElements) = \[?(.*?)\]?$", re.MULTILINE)
_MAVEN_CHOICES = re.compile(r"(?:^| )((?:-[Pfs]|--(?:activate-profiles|file|settings))[ =]?\S+|-Dmaven\.repo\.\S+)")
_GRADLE_FILES = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")

Libraries = dict[str, list[str]]
"""By the folder of a module."""


def package_of(source: bytes) -> str:
    return found[1].decode() if (found := _PACKAGE.search(source)) else ""


def source_roots(lab: Lab) -> list[Path]:
    roots: set[Path] = set()
    for path in {PurePath(path).parent: path for path in sorted(lab.paths) if path.endswith(".java")}.values():
        package = tuple(filter(None, package_of(lab.worktree.read(path) or b"").split(".")))
        folders = PurePath(path).parent.parts
        depth = len(folders) - len(package)
        if folders[depth:] == package:
            roots.add(lab.worktree.path.joinpath(*folders[:depth]))
    return sorted(roots)


def known_libraries(lab: Lab) -> Libraries | None:
    """What `ask_build` found earlier in the run."""
    file = lab.folder / "java-libraries.json"
    return json.loads(file.read_bytes()) if file.is_file() else None


async def ask_build(lab: Lab) -> Libraries:
    """It takes seconds, so it is left until some file does not compile by itself."""
    libraries: Libraries = {str(lab.worktree.path): list(_loose_jars(lab))}
    for folder in dict.fromkeys(check.folder for check in lab.checks):
        commands = [parse_command(check.command).arguments for check in lab.checks if check.folder == folder]
        with suppress(UserError, OSError):
            for module, entries in await _of_build(lab, folder, commands):
                libraries[module] = list(dict.fromkeys([*entries, *libraries.get(module, ())]))
    (lab.folder / "java-libraries.json").write_text(json.dumps(libraries), "utf-8")
    return libraries


def libraries_for(file: Path, libraries: Libraries) -> list[str]:
    """The nearest module's come first."""
    return list(dict.fromkeys(each for folder in file.parents for each in libraries.get(str(folder), ())))


def _loose_jars(lab: Lab) -> Iterator[str]:
    """Those that plain `javac` is given: in the checks' commands, in CLASSPATH, or in the repository."""
    words = [word for check in lab.checks for word in parse_command(check.command).arguments]
    for entry in os.pathsep.join([*words, os.environ.get("CLASSPATH", "")]).split(os.pathsep):
        if entry.endswith((".jar", "*")):
            path = lab.shell.folder / entry
            yield from map(str, sorted(path.parent.glob("*.jar")) if path.name == "*" else [path])
    yield from (str(lab.worktree.path / path) for path in sorted(lab.paths) if path.endswith(".jar"))
    yield from map(str, sorted(lab.shell.folder.glob("lib*/*.jar")))


async def _of_build(lab: Lab, folder: str, commands: list[tuple[str, ...]]) -> list[tuple[str, list[str]]]:
    def used(*programs: str) -> tuple[str, ...] | None:
        return next((each for each in commands if PurePath(each[0]).stem in programs), None)

    def has(*names: str) -> bool:
        return any((lab.shell.folder / folder / name).is_file() for name in names)

    (log := lab.folder / "java-build.log").write_bytes(b"")
    maven, gradle = used("mvn", "mvnw"), used("gradle", "gradlew")
    if maven or (not gradle and has("pom.xml")):
        program, *given = maven or ("./mvnw" if has("mvnw") else "mvn",)
        choices = [word for found in _MAVEN_CHOICES.findall(" ".join(given)) for word in found.split()]
        # The plugin that prints a class path may never have been downloaded, but the compiler's logs its own.
        await lab.run(
            [program, "-B", "-o", "-X", "-fn", "-l", str(log), *choices, "test-compile"], _BUILD_SECONDS, folder
        )
        return list(_in_maven_log(log.read_text("utf-8", "replace")))
    if gradle or has(*_GRADLE_FILES):
        program = gradle[0] if gradle else "./gradlew" if has("gradlew") else "gradle"
        options = ["--offline", "--no-daemon", "--continue", "-Dorg.gradle.configuration-cache=false"]
        task = ["-I", str(HARNESS / "class-path.gradle"), "sonarRemedyClassPath"]
        await lab.run([program, *options, *task], _BUILD_SECONDS, folder, {"CLASS_PATH_LIST": str(log)})
    lines = (line.split("\t") for line in log.read_text("utf-8", "replace").splitlines())
    return [(module, entries) for module, *entries in lines]


def _in_maven_log(log: str) -> Iterator[tuple[str, list[str]]]:
    module = ""
    for name, value in _MAVEN_SETTING.findall(log):
        if name == "basedir":
            module = value
        elif module:
            yield module, value.split(", ")
