"""Finds a checkout's remote, and the host that has an API for it."""

import os
from collections.abc import Callable

from ...core.errors import UsageError
from ...core.model.settings import Settings
from ..git.checkout import Checkout
from ..git.remote import Remote
from . import github
from .host import ApiHost, CodeHost, Location

HOSTS: tuple[type[ApiHost], ...] = (github.GitHub,)
"""The first that knows a remote serves it. Any other remote is plain git."""


def remote_of(checkout: Checkout, settings: Settings) -> Remote:
    return Remote(checkout, settings.remote, os.environ.get(settings.pat_env, "") if settings.pat_env else "")


def remote_url(checkout: Checkout, settings: Settings) -> str:
    return checkout.git.ask("config", "--get", f"remote.{settings.remote}.url") or ""


def can_connect(checkout: Checkout, settings: Settings) -> bool:
    """Whether the remote's host is known, and its token is set."""
    return any(_token(kind, settings) and kind.locate(settings, remote_url(checkout, settings)) for kind in HOSTS)


def find_host(checkout: Checkout, settings: Settings, say: Callable[[str], None]) -> CodeHost | None:
    for kind in HOSTS:
        if location := kind.locate(settings, remote_url(checkout, settings)):
            return _connect(kind, location, settings, say)
    return None


def require_host(checkout: Checkout, settings: Settings, say: Callable[[str], None]) -> CodeHost:
    if not (host := find_host(checkout, settings, say)):
        names, remedies = " or ".join(kind.name for kind in HOSTS), " ".join(kind.how_to_name for kind in HOSTS)
        raise UsageError(f"The remote {settings.remote} is not known to be on {names}. {remedies}")
    return host


def host_of_issue(url: str, settings: Settings, say: Callable[[str], None]) -> tuple[CodeHost, int]:
    """With the issue's number."""
    for kind in HOSTS:
        if found := kind.locate_issue(settings, url):
            return _connect(kind, found[0], settings, say), found[1]
    examples = ", or ".join(kind.issue_example for kind in HOSTS)
    raise UsageError(f"That is no issue on a host that is known here. Give {examples}, or describe the bug.")


def _token(kind: type[ApiHost], settings: Settings) -> str:
    names = (settings.pat_env,) if settings.pat_env else kind.token_variables
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")


def _connect(kind: type[ApiHost], location: Location, settings: Settings, say: Callable[[str], None]) -> CodeHost:
    if not (token := _token(kind, settings)):
        variable = settings.pat_env or kind.token_variables[0]
        raise UsageError(f"No token for {kind.name} is set. Export it in {variable}.")
    return kind.connect(location, token, say)
