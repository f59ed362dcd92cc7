"""The fix prompt for one file."""

from pydantic import BaseModel

from ...core.model.finding import Severity


class Listed(BaseModel):
    key: str | None
    rule: str
    severity: Severity
    line: int | None
    message: str
    prompted: bool
    reason: str | None
    """Why it has no prompt."""
    confidence: float | None


class FilePrompt(BaseModel):
    path: str
    prompt: str | None
    findings: list[Listed]
    retrieved: list[str]
    """The conventions and examples that the prompt holds."""
