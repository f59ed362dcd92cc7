"""When a request is tried again, and after how long."""

import random
import ssl
import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz

import httpx
from tenacity import RetryCallState, Retrying, stop_after_attempt

from ...core.text.wording import duration

TRIES = 7
LONGEST_PAUSE = 600
_NOT_HANDLED = (429, 503)
_MAYBE_HANDLED = (502, 504)


def is_certificate_error(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def retrying(is_read: bool, has_answered: bool, sleep: Callable[[float], None], say: Callable[[str], None]) -> Retrying:
    """A write is repeated only if the server cannot have acted on it. A mistyped address fails fast."""

    def may_pass(state: RetryCallState) -> bool:
        outcome = _outcome(state)
        if isinstance(outcome, httpx.Response):
            busy = outcome.status_code in _NOT_HANDLED or (is_read and outcome.status_code in _MAYBE_HANDLED)
            return busy and (_asked_pause(outcome) or 0) <= LONGEST_PAUSE
        if not isinstance(outcome, httpx.TransportError) or is_certificate_error(outcome):
            return False
        is_unsent = isinstance(outcome, httpx.ConnectError | httpx.ConnectTimeout)
        return (is_read or is_unsent) and (has_answered or state.attempt_number == 1)

    def announce(state: RetryCallState) -> None:
        outcome = _outcome(state)
        what = f"answered {outcome.status_code}" if isinstance(outcome, httpx.Response) else "did not answer"
        say(f"Sonar {what}. Trying again in {duration(state.upcoming_sleep)}.")

    return Retrying(
        sleep=sleep,
        retry=may_pass,
        stop=stop_after_attempt(TRIES),
        wait=_pause,
        before_sleep=announce,
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )


def _outcome(state: RetryCallState) -> object:
    return state.outcome and (state.outcome.exception() or state.outcome.result())


def _pause(state: RetryCallState) -> float:
    outcome, first = _outcome(state), 1
    if isinstance(outcome, httpx.Response):
        if (asked := _asked_pause(outcome)) is not None:
            return asked
        if outcome.status_code == 429:
            first = 10  # Cloud's limits last minutes.
    return min(first * 2 ** (state.attempt_number - 1), 120) * random.uniform(1, 1.25)


def _asked_pause(response: httpx.Response) -> float | None:
    asked = response.headers.get("Retry-After", "")
    if asked.isdecimal():
        return float(asked)
    date = parsedate_tz(asked)
    return max(mktime_tz(date) - time.time(), 0) if date else None
