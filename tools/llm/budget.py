"""Keeps spending under its caps, with every worker's request in flight."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Protocol

from ...core.model.fleet import Limits
from ...core.model.run import Spend
from ...core.model.settings import Settings

LONGEST_ANSWER = 8192


class BudgetSpent(Exception):
    """With the next step, if the budget is not the run's own."""


@dataclass(frozen=True)
class Price:
    """Dollars a token."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return input_tokens * self.input + output_tokens * self.output


class Pool(Protocol):
    """A budget and a rate that the run shares with others."""

    def admit(
        self, input_tokens: int, least_answer: int, price: Price | None
    ) -> AbstractAsyncContextManager[int | None]: ...

    def charge(self, surplus: int, input_tokens: int, output_tokens: int, cost: float | None) -> None: ...

    def pause(self, seconds: float) -> None: ...


def caps_set(caps: Settings | Limits) -> list[str]:
    """Each as it is named after `max_`."""
    return [cap for cap in ("cost", "tokens", "requests") if getattr(caps, f"max_{cap}") is not None]


def room_for_answer(caps: Settings | Limits, tokens: int, cost: float, prompt: int, price: Price) -> int:
    """In tokens, after `tokens` and `cost` that are spent or held."""
    room = LONGEST_ANSWER
    if caps.max_tokens is not None:
        room = min(room, caps.max_tokens - tokens - prompt)
    if caps.max_cost is not None:
        left = caps.max_cost - cost - price.of(prompt, 0)
        room = 0 if left < 0 else min(room, int(left / price.output)) if price.output else room
    return room


class Budget:
    """A request first reserves the most that it could use, and its answer is cut off at what was reserved."""

    def __init__(
        self, spend: Spend, save: Callable[[Spend], None], settings: Settings, pool: Pool | None = None
    ) -> None:
        self.spend = spend
        self._save = save
        self._caps = settings
        self._pool = pool
        self._reserved: dict[object, tuple[int, float]] = {}
        self._released = asyncio.Condition()
        self._one_waits = asyncio.Lock()
        # What a provider counts can pass any estimate, as with a gateway that adds its own prompt.
        self._surplus: int | None = None

    @asynccontextmanager
    async def reserve(self, input_tokens: int, least_answer: int, price: Price | None) -> AsyncGenerator[int | None]:
        """Gives the answer's limit in tokens, or None if there is no cap."""
        async with self._reserve_own(input_tokens, least_answer, price) as own, AsyncExitStack() as stack:
            async with self._one_waits:
                if self._caps.max_requests is not None and self.spend.started >= self._caps.max_requests:
                    raise BudgetSpent
                admitted = self._pool.admit(input_tokens, least_answer, price) if self._pool else nullcontext()
                shared = await stack.enter_async_context(admitted)
                # It is stored before it is sent, so that the cap holds after a kill.
                self.spend = replace(self.spend, started=self.spend.started + 1)
                self._save(self.spend)
            yield min(filter(None, (own, shared)), default=None)

    @asynccontextmanager
    async def _reserve_own(
        self, input_tokens: int, least_answer: int, price: Price | None
    ) -> AsyncGenerator[int | None]:
        if self._caps.max_cost is None and self._caps.max_tokens is None:
            yield None
            return
        price, ticket = price or Price(0, 0), object()
        async with self._released:
            await self._released.wait_for(lambda: not self._reserved or self._fits_beside_others(input_tokens, price))
            answer = self._room_for_answer(input_tokens, price)
            if answer < min(least_answer, LONGEST_ANSWER):
                raise BudgetSpent
            prompt = input_tokens + (self._surplus or 0)
            self._reserved[ticket] = (prompt + answer, price.of(prompt, answer))
        try:
            yield answer
        finally:
            async with self._released:
                del self._reserved[ticket]
                self._released.notify_all()

    def _fits_beside_others(self, input_tokens: int, price: Price) -> bool:
        return self._surplus is not None and self._room_for_answer(input_tokens, price) == LONGEST_ANSWER

    def _room_for_answer(self, input_tokens: int, price: Price) -> int:
        tokens = self.spend.tokens + sum(tokens for tokens, _ in self._reserved.values())
        cost = self.spend.cost + sum(cost for _, cost in self._reserved.values())
        return room_for_answer(self._caps, tokens, cost, input_tokens + (self._surplus or 0), price)

    def charge(self, estimated: int, input_tokens: int, output_tokens: int, cost: float | None) -> None:
        self._surplus = max(self._surplus or 0, input_tokens - estimated)
        self.spend = self.spend.plus(input_tokens, output_tokens, cost)
        self._save(self.spend)
        if self._pool:
            self._pool.charge(self._surplus, input_tokens, output_tokens, cost)

    def hold_others_back(self, seconds: float) -> None:
        """The provider has asked for a pause."""
        if self._pool:
            self._pool.pause(seconds)
