"""What a person has approved. It is kept in the user's own folder, where no repository can bring it along."""

import json
from hashlib import sha256
from pathlib import Path

from platformdirs import user_state_path

from ...core.errors import UserError
from ..git.checkout import Checkout

_FOLDER = "approved-1"
"""An approval is only a file's name, so the folder's name carries the format."""
_LONGEST_SHOWN = 1400
"""An error is one line, which must still end with the digest."""


class Unapproved(UserError):
    def __init__(self, source: object, text: str, digest: str, mistaken: bool) -> None:
        shown = text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}… and more, so read all of it there"
        other = " The digest that you gave is of something else, or of an earlier state." * mistaken
        super().__init__(
            f"{source} needs approval for {shown}.{other} If that is right, add --approve-checks-sha256 {digest}"
        )
        self.source, self.text, self.digest = source, text, digest


def digest_of(wanted: object) -> str:
    return sha256(_text(wanted).encode()).hexdigest()


def _text(wanted: object) -> str:
    return json.dumps(wanted, sort_keys=True, default=str)


def _record(checkout: Checkout, digest: str) -> Path:
    return user_state_path("sonarremedy") / _FOLDER / sha256(f"{checkout.root}\0{digest}".encode()).hexdigest()


def is_approved(checkout: Checkout, digest: str) -> bool:
    return _record(checkout, digest).exists()


def require_approval(
    checkout: Checkout, source: object, wanted: object, approved: str | None, remember: bool, digest: str = ""
) -> None:
    """`approved` may hold several digests, with commas between them. `digest` may cover more than is shown."""
    digest = digest or digest_of(wanted)
    given = [each.strip().lower() for each in (approved or "").split(",")]
    if digest in given and remember:
        _record(checkout, digest).parent.mkdir(parents=True, exist_ok=True)
        _record(checkout, digest).touch()
    if digest not in given and not is_approved(checkout, digest):
        raise Unapproved(source, _text(wanted), digest, bool(approved))
