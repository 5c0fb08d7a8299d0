"""A URL's bytes, over HTTP, within the guard and the caps."""

import base64
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import httpx2

from ctxsieve import __version__
from ctxsieve.core.errors import CtxError
from ctxsieve.core.formatting import human_size, shorten
from ctxsieve.fetch import content
from ctxsieve.fetch.address_guard import Route, route_to
from ctxsieve.fetch.deadline import Deadline

MAX_BYTES = 50_000_000
MAX_REDIRECTS = 5
MAX_SECONDS = 60.0
CONNECT_SECONDS = 10.0
_HEADERS = {
    "User-Agent": f"ctxsieve/{__version__}",
    "Accept": "text/markdown, text/html;q=0.9, application/json;q=0.9, text/plain;q=0.8, */*;q=0.5",
    "Accept-Encoding": "gzip, deflate",
}


@dataclass(frozen=True)
class Download:
    url: str
    media_type: str
    charset: str | None
    body: bytes


def download(url: str, strict: bool) -> Download:
    try:
        first = httpx2.URL(url.strip())
    except (httpx2.InvalidURL, ValueError):
        # The parser's own message may quote a password.
        raise CtxError("The URL is not valid. Check its host and port, and percent-encode any password.") from None
    deadline = Deadline(MAX_SECONDS)
    return deadline.run(lambda: _follow(first, strict, deadline))


def _follow(url: httpx2.URL, strict: bool, deadline: Deadline) -> Download:
    for redirects in range(MAX_REDIRECTS + 1):
        if url.scheme not in ("http", "https") or not url.raw_host or not 0 <= (url.port or 0) < 65536:
            subject = "The page redirects to something that" if redirects else "This"
            raise CtxError(f"{subject} is not a valid http:// or https:// URL, and only those are fetched.")
        route = route_to(url, strict)
        try:
            with _get(url, route, deadline) as response:
                if not response.has_redirect_location:
                    return _read(url, response, deadline)
                url = _redirected(url, response.headers["location"])
        except (httpx2.HTTPError, OSError) as error:
            deadline.left()
            raise CtxError(
                f"Cannot fetch {_url_for_message(url)}{' through the proxy' if route.proxy else ''}: {_cause(error)}"
            ) from None
    raise CtxError(f"Gave up after {MAX_REDIRECTS} redirects; the next was to {_url_for_message(url)}.")


@contextmanager
def _get(url: httpx2.URL, route: Route, deadline: Deadline) -> Iterator[httpx2.Response]:
    """The response of the first of the route's hosts that takes a connection."""
    headers = {**_HEADERS, "Host": url.netloc.decode("ascii")}
    if url.userinfo:
        headers["Authorization"] = "Basic " + base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    with _transport(route.proxy) as transport:
        for host in route.hosts:
            left = deadline.left()
            extensions = {
                "sni_hostname": url.raw_host.decode("ascii").rstrip("."),
                "timeout": httpx2.Timeout(left, connect=min(left, CONNECT_SECONDS)).as_dict(),
                "trace": deadline.trace,
            }
            target = url.copy_with(host=host, userinfo=b"", fragment=None)
            try:
                response = transport.handle_request(
                    httpx2.Request("GET", target, headers=headers, extensions=extensions)
                )
            except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError):
                if host == route.hosts[-1]:
                    raise
            else:
                with closing(response):
                    yield response
                return
            finally:
                deadline.close_connections()


def _transport(proxy: str | None) -> httpx2.BaseTransport:
    try:
        return httpx2.HTTPTransport(proxy=proxy)
    except ImportError:
        raise CtxError("A SOCKS proxy needs the socksio package. Install it, or set an HTTP proxy.") from None
    except (httpx2.InvalidURL, ValueError):
        raise CtxError("The proxy's URL is not valid. Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY.") from None


def _redirected(url: httpx2.URL, location: str) -> httpx2.URL:
    """Where `location` leads from `url`. Credentials go along only to the same server, and never out of TLS."""
    try:
        target = url.copy_with(userinfo=b"").join(location)
        same_server = target.raw_host == url.raw_host and target.port == url.port
        if url.userinfo and same_server and target.scheme in (url.scheme, "https"):
            return target.copy_with(userinfo=url.userinfo)
    except (httpx2.InvalidURL, ValueError):
        raise CtxError(f"{_url_for_message(url)} redirects to a URL that is not valid.") from None
    return target


def _read(url: httpx2.URL, response: httpx2.Response, deadline: Deadline) -> Download:
    if not response.is_success:
        status = f"{response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}".strip()
        raise CtxError(f"HTTP {status} from {_url_for_message(url)}.")
    media_type = response.headers.get("content-type", "").partition(";")[0].partition(",")[0].strip().lower()
    content.check_type(media_type)
    too_big = CtxError(f"{_url_for_message(url)} is larger than the limit of {human_size(MAX_BYTES)}.")
    if int(response.headers.get("content-length", 0)) > MAX_BYTES:
        raise too_big
    body = bytearray()
    for chunk in response.iter_bytes():  # unpacked a megabyte at a time
        body += chunk
        deadline.left()
        if max(len(body), response.num_bytes_downloaded) > MAX_BYTES:
            raise too_big
    return Download(str(url.copy_with(userinfo=b"")), media_type, response.charset_encoding, bytes(body))


def _cause(error: Exception) -> str:
    if isinstance(error, httpx2.TimeoutException):
        return "the connection timed out."
    cause = shorten(str(error), 200).rstrip(".") or type(error).__name__
    if isinstance(error, httpx2.DecodingError):
        return f"its compressed body is damaged ({cause})."
    if "CERTIFICATE_VERIFY_FAILED" in cause:
        return f"{cause}. To trust a private authority, set SSL_CERT_FILE."
    return f"{cause}."


def _url_for_message(url: httpx2.URL) -> str:
    """`url` for a message: without credentials, or the query, where tokens travel."""
    bare = url.copy_with(userinfo=b"")
    if "@" in str(bare):  # a password with a slash in it is parsed as a port and a path
        return url.raw_host.decode("ascii")
    return shorten(str(bare.copy_with(query=None, fragment=None)), 200)
