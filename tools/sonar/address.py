"""Where Sonar is, and how to get there."""

import re
from dataclasses import dataclass, field

import httpx

from ...core.errors import UsageError

_PAGE_OF_THE_SITE = re.compile(r"/(dashboard|projects|(project|summary)/\w+|api)/*$")


@dataclass(frozen=True)
class Address:
    url: str
    token: str = field(default="", repr=False)
    organization: str = ""
    """Cloud only. A project's own is used if this is empty."""
    timeout: float = 60


def base_url(given: str) -> httpx.URL:
    """People paste the address of their project's page."""
    try:
        url = httpx.URL(given.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise UsageError("Sonar's address is not a URL. Give it as https://HOST, with any port and path prefix.")
    if url.userinfo:
        raise UsageError("Sonar's address holds a user or token. Take it out, and set SONAR_TOKEN.")
    return url.copy_with(path=_PAGE_OF_THE_SITE.sub("", url.path), query=None, fragment=None)
