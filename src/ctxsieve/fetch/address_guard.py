"""Which addresses may be fetched from, and whether to connect to them directly or through a proxy."""

import re
import socket
import urllib.request
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from httpx2 import URL

from ctxsieve.core.errors import CtxError

Address = IPv4Address | IPv6Address

# The first match counts. The ranges are spelled out because `ipaddress` draws them differently in each Python.
_RANGES = (
    ("cloud metadata", "169.254.169.254 169.254.170.2 169.254.170.23"),  # most clouds; AWS containers
    ("cloud metadata", "168.63.129.16 192.0.0.192"),  # Azure, Oracle
    ("cloud metadata", "100.100.100.200 100.96.0.96"),  # Alibaba, Volcengine
    ("cloud metadata", "fd00:ec2::/32 fd20:ce::254 fd00:c1::a9fe:a9fe"),  # AWS, Google, Oracle
    ("cloud metadata", "fd00:a9fe:a9fe::1 fd00:42::42"),  # Akamai, Scaleway
    ("link-local", "169.254.0.0/16 fe80::/10"),
    ("multicast", "224.0.0.0/4 ff00::/8"),
    ("unspecified", "0.0.0.0/8 ::"),
    ("reserved", "192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4"),
    ("reserved", "2001::/23 2001:db8::/32 3fff::/20"),
    ("loopback", "127.0.0.0/8 ::1"),
    ("private", "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7"),
    ("private", "100.64.0.0/10 198.18.0.0/15"),  # VPNs hand these out
    ("public", "0.0.0.0/0 2000::/3"),
)
_NETWORKS = [(kind, ip_network(network)) for kind, networks in _RANGES for network in networks.split()]
_LOCAL = ("loopback", "private")
_NAT64 = ip_address("64:ff9b::").packed[:12]
# A proxy may know these names when this machine does not.
_METADATA_NAMES = re.compile(
    r"metadata(\.google\.internal|\.goog|\.tencentyun\.com|\.platformequinix\.com|\.packet\.net)?"
    r"|instance-data(\..+\.internal)?|api\.metadata\.cloud\.ibm\.com"
)
_NUMBER = re.compile(r"\d+|0x[0-9a-f]*")


@dataclass(frozen=True)
class Route:
    hosts: list[str]  # to try in turn: checked addresses, or the name if the proxy looks it up
    proxy: str | None


def kind_of(address: Address) -> str:
    """What `address` leads to. An IPv6 address that carries an IPv4 one is judged as that."""
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[12:]) if address.packed.startswith(_NAT64) else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return next((kind for kind, network in _NETWORKS if address in network), "reserved")


def resolve(host: str) -> list[Address]:
    """The addresses of `host`, best first; none if this machine cannot look it up."""
    try:
        return [ip_address(host)]
    except ValueError:
        name = host.lower().rstrip(".")
    if _METADATA_NAMES.fullmatch(name):
        raise CtxError(f"Refused: {host} is a cloud metadata service.")
    # Resolvers and proxies disagree about what 0x7f.1 or 2130706433 means.
    if _NUMBER.fullmatch(name.rpartition(".")[2]) or not re.fullmatch(r"[\w.-]+", name):
        raise CtxError(f"Refused: {host} is neither a host name nor an address in its usual spelling.")
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(ip_address(entry[4][0]) for entry in found))


def refusal(host: str, address: Address, strict: bool) -> CtxError | None:
    """Why `host` may not be reached at `address`; None if it may."""
    kind = kind_of(address)
    if kind == "public" or (kind in _LOCAL and not strict):
        return None
    rule = "which strict mode (CTX_FETCH_STRICT) forbids" if kind in _LOCAL else "which is never fetched"
    return CtxError(f"Refused: {host} leads to the {kind} address {address}, {rule}.")


def route_to(url: URL, strict: bool) -> Route:
    host = url.raw_host.decode("ascii")
    found = resolve(host)
    refusals = {address: refusal(host, address, strict) for address in found}
    allowed = [address for address in found if not refusals[address]]
    # A proxy's loopback is not the one that the user means.
    proxy = None if any(kind_of(address) == "loopback" for address in allowed) else _proxy_for(url)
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
