"""Finds a checkout's remote, and its place on GitHub."""

import os

from ...core.errors import UsageError
from ...core.model.settings import Settings
from ...core.tasks.bug import ISSUE_URL
from ..git.checkout import Checkout
from ..git.remote import Remote
from .github import Location, locate


def remote_of(checkout: Checkout, settings: Settings) -> Remote:
    return Remote(checkout, settings.remote, os.environ.get(settings.pat_env, "") if settings.pat_env else "")


def remote_url(checkout: Checkout, settings: Settings) -> str:
    return checkout.git.ask("config", "--get", f"remote.{settings.remote}.url") or ""


def location_of(checkout: Checkout, settings: Settings) -> Location | None:
    return locate(settings, remote_url(checkout, settings))


def issue_at(url: str, settings: Settings) -> tuple[Location, int]:
    """The address names the repository, and never the host that gets the token."""
    found = ISSUE_URL.fullmatch(url)
    named = found and "/".join(found["repository"].split("/")[-2:])
    location = found and locate(settings.model_copy(update={"github_repo": None}), found["repository"])
    if not (found and location and named) or location.repository.lower() != named.lower():
        raise UsageError(
            "That is no issue on a GitHub that is known here. Give https://github.com/OWNER/NAME/issues/N, "
            "with --github-url for GitHub Enterprise, or describe the bug."
        )
    return Location(location.api, named), int(found["number"])
