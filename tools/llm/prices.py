"""Prices from the list that ships with LiteLLM, read without the seconds that importing it takes."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from .budget import Price

CHARACTERS_A_TOKEN = 3.7
"""For prompts that mix English and code."""


@cache
def _listed() -> dict[str, dict[str, Any]]:
    spec = find_spec("litellm")
    assert spec and spec.origin
    return json.loads((Path(spec.origin).parent / "model_prices_and_context_window_backup.json").read_bytes())


def _entry(model: str) -> dict[str, Any]:
    provider, _, name = model.partition("/")
    bare = _listed().get(name, {})
    return _listed().get(model) or (bare if bare.get("litellm_provider") == provider else {})


def price_of(model: str, dollars_a_million: tuple[float, float] | None) -> Price | None:
    if dollars_a_million:
        return Price(dollars_a_million[0] / 1e6, dollars_a_million[1] / 1e6)
    entry = _entry(model)
    if "input_cost_per_token" in entry and "output_cost_per_token" in entry:
        return Price(entry["input_cost_per_token"], entry["output_cost_per_token"])
    return None


def longest_answer(model: str) -> int | None:
    return _entry(model).get("max_output_tokens")
