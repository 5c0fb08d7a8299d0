"""What a request cost at API prices: the user's own if there are any, and otherwise those of genai-prices."""

from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

import genai_prices
from genai_prices.types import ModelInfo, TieredPrices

from ctxsieve.conversation.recording import Request, Usage

_MILLION = 1e6
_TIER_STEP = 1000  # no price tier starts between two multiples of this


class Rates(NamedTuple):
    """Dollars for one token."""

    input: float = 0.0
    cache_read: float = 0.0
    cache_write: float = 0.0
    hourly_write: float = 0.0
    output: float = 0.0

    def of_uncached(self, usage: Usage) -> float:
        written = (usage.cache_write - usage.hourly_write) * self.cache_write + usage.hourly_write * self.hourly_write
        return usage.input * self.input + written

    def of(self, usage: Usage) -> float:
        return self.of_uncached(usage) + usage.cache_read * self.cache_read + usage.output * self.output


UNKNOWN = Rates()


class Prices:
    def __init__(self, overrides: Mapping[str, Mapping[str, float]]) -> None:
        self._own = {model: _rates(prices) for model, prices in overrides.items()}

    def rates(self, request: Request) -> Rates:
        """UNKNOWN for a model that has no price."""
        if request.model in self._own:
            return self._own[request.model]
        context = -(-request.usage.context // _TIER_STEP) * _TIER_STEP
        return _tier(_published(request.model, int(request.time // 3600)), context)


_Price = tuple[tuple[int, float], ...]  # each tier's start, and its dollars for a million tokens
_KEYS = {
    "input": "input_mtok",
    "cache_read": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
    "hourly_write": "cache_write_1h_mtok",
    "output": "output_mtok",
}


def _rates(prices: Mapping[str, float]) -> Rates:
    """A cache with no price of its own is charged as plain input."""
    plain = prices["input"]
    write = prices.get("cache_write", plain)
    in_order = (plain, prices.get("cache_read", plain), write, prices.get("hourly_write", write), prices["output"])
    return Rates(*(price / _MILLION for price in in_order))


@cache
def _model(name: str) -> ModelInfo | None:
    """A gateway may put the provider in front, as in anthropic/claude-opus-4-5."""
    try:
        return genai_prices.calc_price(genai_prices.Usage(), name.rpartition("/")[2]).model
    except LookupError:
        return None


@lru_cache(1000)
def _published(name: str, hour: int) -> tuple[tuple[str, _Price], ...]:
    if not (model := _model(name)):
        return ()
    prices = model.get_prices(datetime.fromtimestamp(hour * 3600, UTC) if hour > 0 else datetime.now(UTC))
    return tuple((ours, _tiers(price)) for ours, key in _KEYS.items() if (price := getattr(prices, key)) is not None)


def _tiers(price: Decimal | TieredPrices) -> _Price:
    if isinstance(price, TieredPrices):
        return ((-1, float(price.base)), *((tier.start, float(tier.price)) for tier in price.tiers))
    return ((-1, float(price)),)


@cache
def _tier(published: tuple[tuple[str, _Price], ...], context: int) -> Rates:
    prices = {key: max(tier for tier in tiers if context > tier[0])[1] for key, tiers in published}
    return _rates(prices) if "input" in prices and "output" in prices else UNKNOWN
