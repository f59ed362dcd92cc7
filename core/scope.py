"""Which findings a run works on."""

from fnmatch import fnmatchcase

from .entry import Outcome
from .finding import SEVERITIES, Finding
from .identity import bare_rule
from .rule import Rule
from .settings import Settings


def names_rule(patterns: tuple[str, ...], rule: str) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns for name in (rule, bare_rule(rule)))


def names_path(patterns: tuple[str, ...], path: str, folder: str = "") -> bool:
    """A pattern is a file, a folder or a glob, from the project's folder or the repository's root."""
    cleaned = [pattern.replace("\\", "/").removeprefix("./").rstrip("/") for pattern in patterns]
    forms = {path, path.removeprefix(f"{folder}/")}
    return any(
        pattern in ("", ".", form)
        or form.startswith(f"{pattern}/")
        or any(fnmatchcase(form, glob + tail) for glob in (pattern, pattern.replace("**/", "")) for tail in ("", "/*"))
        for pattern in cleaned
        for form in forms
    )


FOR_A_PERSON = "for a person to judge"


def set_aside(finding: Finding, rule: Rule, settings: Settings, folder: str) -> tuple[Outcome | None, str]:
    """The outcome of a finding that no worker may take, and why."""
    if finding.unplaced:
        return "skipped", f"cannot be placed: {finding.unplaced}"
    if flag := _excluding_flag(finding, settings, folder):
        return "skipped", f"outside {flag}"
    asked = names_rule(settings.rule, finding.rule)
    if finding.secret or rule.secret or finding.kind == "hotspots":
        what = "a security hotspot" if finding.kind == "hotspots" else "about a secret"
        return "blocked" if asked or settings.kinds else "skipped", f"{what}: {FOR_A_PERSON}"
    if rule.reminder and not asked:
        return "skipped", "a reminder, which an edit would silence and not fix: for a person, unless --rule names it"
    return None, ""


def _excluding_flag(finding: Finding, settings: Settings, folder: str) -> str:
    if settings.kinds and finding.kind not in settings.kinds:
        return "--kinds"
    if settings.rule and not names_rule(settings.rule, finding.rule):
        return "--rule"
    if settings.path and not names_path(settings.path, finding.path, folder):
        return "--path"
    if settings.severity and finding.severity not in settings.severity:
        return "--severity"
    return ""


def urgency(finding: Finding) -> int:
    """Lower comes first."""
    return SEVERITIES.index(finding.severity)
