"""One spelling for each rule, whichever report it came through."""

import re

_S_NUMBER = re.compile(r"S0*(\d+)")
_PYTHON_LINTER = re.compile(r"ruff|flake8|bandit", re.IGNORECASE)


def canonical(rule_id: str) -> str:
    """Drops Sonar's repository prefix, except that Sonar's and Ruff's S-numbers keep their owner."""
    repository, _, name = rule_id.rpartition(":")
    number = _S_NUMBER.fullmatch(name)
    if number and repository:
        return f"{'ruff' if _PYTHON_LINTER.search(repository) else 'sonar'}:S{number[1]}"
    return name


def spellings(rule_id: str, tool: str, language: str) -> tuple[str, ...]:
    """The ids under which a skill may list a finding's rule, the most exact first."""
    name = canonical(rule_id)
    if number := _S_NUMBER.fullmatch(name):
        # Ruff's S-rules all have three digits, and are for Python only.
        from_ruff = language == "python" and len(number[1]) == 3 and "sonar" not in tool.lower()
        name = f"{'ruff' if from_ruff else 'sonar'}:S{number[1]}"
    # Two plugins republish ESLint's rules under their own prefixes, and a repository may write a bare S-number.
    return name, name.removeprefix("@typescript-eslint/").removeprefix("@stylistic/").rpartition(":")[2]
