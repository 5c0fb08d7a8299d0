"""What one agent's requests cost, and why. Every token that was billed belongs to exactly one cause."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate

from ctxsieve.conversation.recording import Recording, Request
from ctxsieve.stats import contents
from ctxsieve.stats.prices import UNKNOWN, Prices, Rates

OUTPUT = "output"
EXPIRY = "cache expiry"
MISSES = "other cache misses"
ASIDES = "titles and other side requests"

FIVE_MINUTES, ONE_HOUR = 300, 3600
_NOTABLE_MISS = 0.2  # of the window


@dataclass(slots=True)
class Amount:
    tokens: float = 0.0
    dollars: float = 0.0

    def add(self, tokens: float, dollars: float) -> None:
        self.tokens += tokens
        self.dollars += dollars


@dataclass(slots=True)
class CallCost:
    tool: str
    subject: str
    size: float = 0.0  # the tokens of the call and its result
    requests: int = 0  # that carried it
    dollars: float = 0.0


@dataclass(slots=True)
class Step:
    """A request that is a step of the conversation."""

    request: Request
    rates: Rates
    is_counted: bool  # not if it is a copy from another conversation
    pause: float  # seconds since the last
    miss: str = ""  # EXPIRY or MISSES, if much of the window was not read from the cache


class Spend:
    def __init__(self, recording: Recording, prices: Prices, counted: set[int]) -> None:
        """`counted` has the `id()` of each request that is to be paid for."""
        self.recording = recording
        self.paid = [(request, prices.rates(request)) for request in recording.requests if id(request) in counted]
        self.causes: dict[str, Amount] = defaultdict(Amount)
        self.calls: dict[str, CallCost] = {}
        rates = {id(request): its_rates for request, its_rates in self.paid}
        requests = [request for request in recording.requests if not request.is_aside and request.usage.context]
        self.steps = [
            Step(request, rates.get(id(request), UNKNOWN), id(request) in rates, request.time - before.time)
            for before, request in zip(requests[:1] + requests, requests, strict=False)
        ]
        self.contents = contents.of(requests)
        written = sum(request.usage.cache_write for request in requests)
        is_hourly = sum(request.usage.hourly_write for request in requests) > written / 2
        self.lifetime = ONE_HOUR if is_hourly else FIVE_MINUTES
        self.uses_cache = bool(written) or any(request.usage.cache_read for request in requests)
        self._charge_output_and_asides()
        self._charge_contents()

    def _charge_output_and_asides(self) -> None:
        for request, rates in self.paid:
            usage = request.usage
            self.causes[OUTPUT].add(usage.output, usage.output * rates.output)
            if request.is_aside:
                self.causes[ASIDES].add(usage.context, rates.of(usage) - usage.output * rates.output)

    def _charge_contents(self) -> None:
        """Running sums over the requests give each content's cost in one step, however long it was carried."""
        arrived = [0.0] * len(self.steps)
        for content in self.contents:
            arrived[content.first] += content.tokens
        shares = [self._share_out(step, new) for step, new in zip(self.steps, arrived, strict=True)]
        counts = [0, *accumulate(step.is_counted for step in self.steps)]
        kept = [0.0, *accumulate(share[1] for share in shares)]
        carrying = [0.0, *accumulate(share[2] for share in shares)]
        for content in self.contents:
            first, end = content.first, content.end
            times = self.steps[first].is_counted + kept[end] - kept[first + 1]
            dollars = content.tokens * (shares[first][0] + carrying[end] - carrying[first + 1])
            self.causes[content.cause].add(content.tokens * times, dollars)
            if (part := content.part) and part.call_id:
                call = self.calls.setdefault(part.call_id, CallCost(part.tool, part.subject))
                call.dollars += dollars
                if not content.rest_of:
                    call.size += content.tokens
                    call.requests = max(call.requests, counts[end] - counts[first])

    def _share_out(self, step: Step, new: float) -> tuple[float, float, float]:
        """Charge a request's cache miss, and share out the rest of its input.

        Returns the price of a token that has just arrived, the share of older ones that did not miss, and their price.
        """
        usage, rates = step.request.usage, step.rates
        old = max(0.0, usage.context - new)
        missed = max(0.0, old - usage.cache_read) if self.uses_cache else 0.0
        cause = EXPIRY if step.pause > self.lifetime else MISSES
        if missed > _NOTABLE_MISS * usage.context:
            step.miss = cause
        if not step.is_counted:
            return 0.0, 0.0, 0.0
        uncached = usage.context - usage.cache_read
        uncached_cost = rates.of_uncached(usage)
        uncached_price = uncached_cost / uncached if uncached else 0.0
        if missed:
            self.causes[cause].add(missed, missed * uncached_price)
        new_uncached = min(new, uncached - missed)
        new_cost = new_uncached * uncached_price + (new - new_uncached) * rates.cache_read
        old_cost = uncached_cost + usage.cache_read * rates.cache_read - missed * uncached_price - new_cost
        new_price = new_cost / new if new else 0.0
        return (new_price, 1 - missed / old, old_cost / old) if old > 1e-6 else (new_price, 0.0, 0.0)
