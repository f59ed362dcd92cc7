"""What is known of build tools: where a module starts, and how to ask a test runner for certain tests."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath, PureWindowsPath

_BUILD_FILE = re.compile(
    r"(?:^|/)(?:pom\.xml|build\.gradle(?:\.kts)?|package\.json|go\.mod|pyproject\.toml|Cargo\.toml|[^/]+\.[cf]sproj)$"
)
_MOST_TESTS_NAMED = 40


def module_folders(paths: Iterable[str]) -> set[str]:
    return {str(PurePosixPath(path).parent) for path in paths if _BUILD_FILE.search(path)}


def module_of(path: str, folders: Collection[str]) -> str:
    """The nearest folder with a build file. In Go it is the package's folder."""
    parents = [str(parent) for parent in PurePosixPath(path).parents]
    return next((parent for parent in parents if parent in folders or path.endswith(".go")), ".")


def test_name(test: str) -> str:
    """Without its class or its parameters."""
    return re.split(r"[\[({/]", test.partition("::")[2])[0].strip()


def selecting(arguments: Sequence[str], tests: Collection[str]) -> list[str]:
    """Further arguments that run little more than these tests. Nothing if that cannot be asked for."""
    programs = {PureWindowsPath(word).stem for word in arguments[:4]}
    names = sorted(set(map(test_name, tests)))
    classes = sorted({test.partition("::")[0].partition("$")[0] for test in tests})
    if not 0 < len(names) <= _MOST_TESTS_NAMED or not all(re.fullmatch(r"[\w.+-]+", each) for each in classes):
        return []
    if programs & {"mvn", "mvnw"}:
        return [f"-Dtest={','.join(classes)}", "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"]
    if programs & {"gradle", "gradlew"}:
        return [word for each in classes for word in ("--tests", each)]
    if {"dotnet", "test"} <= programs and "--filter" not in arguments:
        return ["--filter", "|".join(f"FullyQualifiedName~{each}" for each in classes)]
    if "pytest" in programs and all(map(str.isidentifier, names)):
        return ["-k", " or ".join(names)]
    return []
