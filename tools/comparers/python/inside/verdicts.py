"""How a comparison ends when it finds no evidence."""


class Unproven(Exception):
    """Says why, and what would prove the edit."""


class NeedsPerson(Unproven):
    """No further test would prove the edit."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason}, so a person has to judge the edit.")


class Doubtful(Unproven):
    """The versions were seen to part, which other inputs cannot make good."""


class Differs(Exception):
    """Holds the input, and what the old and the new code did with it."""
