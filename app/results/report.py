"""The full report of a run."""

from pydantic import BaseModel

from .details import FindingDetail, FixDetail
from .summary import Counts, Summary


class RuleProgress(BaseModel):
    rule: str
    before: int
    after: int
    outcomes: Counts


class Report(Summary):
    base: str
    checks: list[str]
    check_runs: int
    flaky_runs: int
    tolerated: dict[str, str]
    """Tests that do not count, as "failing" or "flaky"."""
    refusals: dict[str, int]
    """Edits, by the step of the proof that refused them."""
    rules: list[RuleProgress]
    fixes: list[FixDetail]
    left: list[FindingDetail]
    """Every finding that is not fixed."""
    caught: list[FindingDetail]
    """The findings for which an edit was refused because it changed behaviour."""
