"""How long to wait before a request is tried again."""

import random
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz


def backoff(failures: int, first: float, longest: float) -> float:
    """Doubles with each failure. Clients that failed together do not come back together."""
    return min(first * 2 ** (failures - 1), longest) * random.uniform(1, 1.25)


def retry_after(headers: Mapping[str, str]) -> float | None:
    asked = headers.get("retry-after", "")
    if asked.replace(".", "", 1).isdecimal():
        return float(asked)
    date = parsedate_tz(asked)
    return max(mktime_tz(date) - time.time(), 0) if date else None
