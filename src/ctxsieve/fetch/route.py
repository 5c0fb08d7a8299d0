"""The way to a URL's server: straight to a checked address, or through the user's proxy."""

from __future__ import annotations

import urllib.request
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ctxsieve.core.errors import CtxError
from ctxsieve.fetch import guard

if TYPE_CHECKING:
    from httpx2 import URL


@dataclass(frozen=True)
class Route:
    hosts: list[str]  # to try in turn: checked addresses, or the name if the proxy looks it up
    proxy: str | None


def route_to(url: URL, strict: bool) -> Route:
    host = url.raw_host.decode("ascii")
    found = guard.resolve(host)
    refusals = {address: guard.refusal(host, address, strict) for address in found}
    allowed = [address for address in found if not refusals[address]]
    # A proxy's loopback is not the one that the user means.
    proxy = None if any(guard.kind_of(address) == "loopback" for address in allowed) else _proxy_for(url)
    proxy_chooses = proxy is not None and not strict
    if (refused := next(filter(None, refusals.values()), None)) and (proxy_chooses or not allowed):
        raise refused
    if proxy_chooses:
        return Route([host], proxy)
    if not found:
        fix = "Strict mode does not leave that to the proxy." if proxy else "Check the name and the network."
        raise CtxError(f"Cannot find the address of {host}. {fix}")
    if proxy:
        # Only a tunnel can carry a name to an address of our choosing, and the client writes tunnels for IPv4 only.
        allowed = [address for address in allowed if address.version == 4]
        if url.scheme != "https" or not allowed:
            raise CtxError(
                f"Refused: through a proxy, strict mode fetches only over HTTPS and IPv4. Add {host} to NO_PROXY, "
                "or use such a URL."
            )
    return Route([str(address) for address in allowed], proxy)


def _proxy_for(url: URL) -> str | None:
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(url.netloc.decode("ascii")):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
