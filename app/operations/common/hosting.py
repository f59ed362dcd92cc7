"""The GitHub that a team works on."""

from collections.abc import Callable

from ....core.errors import UsageError
from ....core.model.settings import Settings
from ....tools.hosts.github import GitHub, connect
from ....tools.hosts.locating import location_of
from .place import Place


def require_github(place: Place, settings: Settings, say: Callable[[str], None]) -> GitHub:
    if not (location := location_of(place.checkout, settings)):
        raise UsageError(
            f"Comments go to GitHub, and the remote {settings.remote} is not known to be there. "
            "Give --github-repo OWNER/NAME, and for GitHub Enterprise --github-url https://HOST/api/v3."
        )
    return connect(location, settings, say)
