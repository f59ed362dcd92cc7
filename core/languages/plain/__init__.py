"""Any file without a grammar, and the tools that belong to no one language."""

from ..language import Language
from ..suppressions import ARGUMENTS, CODES, NAMES, Pattern

_SONAR_EXCLUSION = r"sonar\.(?:[\w.]*exclusions|issue\.ignore[\w.]*|skip)"
_SUPPRESSIONS = (
    Pattern("Sonar", "nosonar", r"NOSONAR\b(?:\((?P<targets>[^)]{0,2000})\))?"),
    Pattern("Cppcheck", "cppcheck", rf"cppcheck-suppress[\w-]*(?: +{NAMES})?"),
    Pattern("Bandit or gosec", "nosec", rf"(?:#|//) *nosec\b(?:[ :]+{CODES})?"),
    Pattern("Semgrep", "nosem", rf"(?:#|//|/\*|<!--) *nosem(?:grep)?\b(?: *: *{NAMES})?"),
    Pattern("CodeQL", "[", r"(?:#|//) *(?:lgtm|codeql) *\[(?P<targets>[^\]]*)"),
    Pattern("Stylelint", "stylelint", rf"stylelint-disable[\w-]*(?: +{NAMES})?", closer=r"stylelint-enable"),
    Pattern("a JetBrains IDE", "noinspection", rf"(?:#|//) *noinspection +{NAMES}"),
    Pattern("golangci-lint or clang-tidy", "nolint", rf"(?://|/\*|#) *nolint\w*(?:[:(] *{NAMES})?"),
    Pattern("GCC or Clang", "diagnostic", r"pragma +\w+ +diagnostic +ignored +(?P<targets>\S+)"),
    Pattern("lcov", "cov", r"(?:LCOV|GCOVR)_EXCL_(?:LINE|START)|@codeCoverageIgnore(?!End)"),
    Pattern("Rust", "#", r"#!?\[(?:allow|expect)" + ARGUMENTS, files="*.rs"),
    Pattern("RuboCop or SwiftLint", ":", rf"(?:rubocop|swiftlint) *: *(?:disable|todo)[\w:]* +{NAMES}"),
    Pattern("ShellCheck or Hadolint", "=", rf"# *(?:shellcheck +disable|hadolint +ignore)={NAMES}"),
    Pattern("PHP analyzers", "p", r"phpcs:(?:ignore|disable)|@phpstan-ignore|@psalm-suppress", files="*.php"),
    Pattern("infrastructure scanners", ":", rf"(?:checkov:skip=|(?:tfsec|trivy):ignore:){NAMES}"),
    Pattern("secret scanners", "allow", r"gitleaks:allow|pragma: *allowlist secret"),
    Pattern(
        "generated code",
        "generated",
        r"<auto-?generated|@(?:[\w.]+\.)?Generated\b|\[(?:[\w.]+\.)?GeneratedCode|Code generated .* DO NOT EDIT",
        "exclusion",
    ),
    Pattern(
        "Sonar settings", "sonar.", rf"{_SONAR_EXCLUSION}[\"']? *[=:,] *(?P<targets>(?:.*\\\r?\n)*.*)", "exclusion"
    ),
    Pattern("Sonar settings", "sonar.", rf"<{_SONAR_EXCLUSION}>(?P<targets>[^<]*)", "exclusion"),
    Pattern("Sonar settings", "<sonarqube", r"<SonarQube(?:Exclude|TestProject)>\s*true", "exclusion"),
    Pattern("an ignore file", "", r"^(?P<targets>[^#!\s].*)", "exclusion", ".eslintignore .semgrepignore .trivyignore"),
)

PLAIN = Language(
    "plain",
    suppressions=_SUPPRESSIONS,
    exits=r"(?<!\w)_?[eE]xit\(",
    unsafe=r"\b[uU]nsafe\b|(?<![\w.])(?:eval|exec|gets|strcpy|strcat|system)\(",
)
LANGUAGES = (PLAIN,)
