"""The address guard, with a fake resolver and a fake transport."""

from ipaddress import IPv6Address
from types import SimpleNamespace

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.core.errors import CtxError
from ctxsieve.fetch import address_guard, download
from ctxsieve.fetch.page import fetch

PUBLIC, SECOND = "93.184.216.34", "93.184.216.35"
NEVER = {
    "metadata": "169.254.169.254 100.100.100.200 168.63.129.16 192.0.0.192 fd00:ec2::254 fd20:ce::254 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe 2002:a9fe:a9fe::1",
    "link-local": "169.254.1.1 fe80::1",
    "multicast": "224.0.0.1 ff02::1",
    "unspecified": "0.0.0.0 0.1.2.3 :: ::ffff:0.0.0.0",
    "reserved": "240.0.0.1 255.255.255.255 192.0.2.1 2001:db8::1 ::a9fe:a9fe ::ffff:0:a9fe:a9fe 64:ff9b:1::a9fe:a9fe 2001::1 fec0::1",
}
LOCAL = ["127.0.0.1", "::1", "10.0.0.1", "172.31.0.1", "192.168.1.1", "100.64.0.1", "fd12::1", "::ffff:10.0.0.1"]


@pytest.fixture(autouse=True)
def network(monkeypatch, names):
    """Records each request, and answers it with the next of `answers`, or with a page."""
    network = SimpleNamespace(requests=[], proxies=[], answers=[])
    names["public.test"] = [PUBLIC]

    def answer(request):
        network.requests.append(request)
        reply = network.answers.pop(0) if network.answers else httpx2.Response(200, text="hello")
        if isinstance(reply, Exception):
            raise reply
        return reply

    def transport(proxy):
        network.proxies.append(proxy)
        return httpx2.MockTransport(answer)

    monkeypatch.setattr(httpx2, "HTTPTransport", transport)
    return network


def hosts(network):
    return [request.url.host for request in network.requests]


def redirect(location):
    return httpx2.Response(302, headers={"location": location})


@pytest.mark.parametrize(("kind", "address"), [(kind, one) for kind, some in NEVER.items() for one in some.split()])
def test_a_forbidden_address_is_refused_as_a_literal_by_name_and_after_a_redirect(kind, address, names, network):
    names["bad.test"] = [address]
    network.answers = [redirect("http://bad.test/")]
    for host in (f"[{address}]" if ":" in address else address, "bad.test", "public.test"):
        with pytest.raises(CtxError, match=f"Refused.*{kind}"):
            fetch(f"http://{host}/", strict=False)
    assert hosts(network) == [PUBLIC]


@pytest.mark.parametrize("address", LOCAL)
def test_only_strict_mode_refuses_local_addresses(address, names, network):
    names["local.test"] = [address]
    with pytest.raises(CtxError, match="CTX_FETCH_STRICT"):
        fetch("http://local.test/", strict=True)
    assert not network.requests
    assert fetch("http://local.test/", strict=False).text == "hello"


@pytest.mark.parametrize("proxy", ["", "http://proxy.test"])
@pytest.mark.parametrize(
    "host",
    ["2852039166", "0xa9fea9fe", "0251.0376.0251.0376", "169.254.43518", "169.254.169.254.", "0", "%31%36%39.254.1.%31", "１６９.２５４.１.１", "169。254。1。1", "[fe80::1%25eth0]", "Metadata.Google.Internal."],
)  # fmt: skip
def test_odd_spellings_and_metadata_names_are_refused(host, proxy, network, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy)
    with pytest.raises(CtxError, match=r"Refused|not valid"):
        fetch(f"http://{host}/", strict=False)
    assert not network.requests


@given(st.ip_addresses(v=4))
def test_an_address_inside_another_is_judged_as_itself(address):
    number = int(address)
    for outer in (0xFFFF << 32 | number, 0x64FF9B << 96 | number, 0x2002 << 112 | number << 80):
        assert address_guard.kind_of(IPv6Address(outer)) == address_guard.kind_of(address)


def test_the_address_that_was_checked_is_the_one_connected_to(names, network):
    names["fickle.test"] = iter([[PUBLIC], ["169.254.169.254"]]).__next__
    url = "https://fickle.test:8443/a%2Fb?c=d"
    assert download.download(url, strict=True).url == url
    (request,) = network.requests
    assert str(request.url) == f"https://{PUBLIC}:8443/a%2Fb?c=d"
    assert (request.headers["host"], request.extensions["sni_hostname"]) == ("fickle.test:8443", "fickle.test")


def test_each_allowed_address_is_tried_in_turn(names, network):
    names["many.test"] = ["fe80::1", "2606:2800::1", PUBLIC, SECOND]
    network.answers = [httpx2.ConnectError("unreachable"), httpx2.ConnectTimeout("slow")]
    assert fetch("http://many.test/", strict=True).text == "hello"
    assert hosts(network) == ["2606:2800::1", PUBLIC, SECOND]


@pytest.mark.parametrize(
    "url",
    ["file:///notes.txt", "ftp://public.test/", "data:,x", "public.test/a", "", "http://", "http://public.test:99999/"],
)
def test_only_http_urls_are_fetched(url, network):
    with pytest.raises(CtxError, match="http:// or https://"):
        fetch(url, strict=False)
    assert not network.requests


@pytest.mark.parametrize(
    "location", ["file:///notes.txt", "http://[", "http://public.test:x/", "http://xn--/", "mailto:a@b"]
)
def test_a_bad_redirect_is_an_error(location, network):
    network.answers = [redirect(location)]
    with pytest.raises(CtxError):
        fetch("http://public.test/", strict=False)


@given(st.sampled_from(["", "http://", "https://public.test"]), st.text(":/@[]%.?#\\ 0xn-é\udc80", max_size=14))
def test_any_url_gives_a_page_or_an_explained_error(start, rest):
    try:
        fetch(start + rest, strict=True)
    except CtxError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("location", "kept"),
    [("/next", True), ("https://public.test/next", True), ("http://public.test/", False), ("https://public.test:444/", False), ("//other.test/", False)],
)  # fmt: skip
def test_credentials_follow_a_redirect_only_to_the_same_server(location, kept, network):
    network.answers = [redirect(location)]
    page = download.download("https://ann:s%40fe@public.test/", strict=False)
    basic = "Basic YW5uOnNAZmU="
    assert [request.headers.get("authorization") for request in network.requests] == [basic, basic if kept else None]
    assert "ann" not in page.url + str(network.requests[0].url)


@pytest.mark.parametrize(
    "url",
    ["http://ann:hunter2@public.test/", "http://public.test/?key=hunter2", "http://ann:hunter2@unknown.test/", "ftp://ann:hunter2@public.test", "http://ann:hunter2/x@public.test/", "http://public.test:12/hunter2@x/", "hunter2:x@public.test", "http://ann:hunter2@[fe80::1]/"],
)  # fmt: skip
def test_errors_hold_no_credentials(url, network):
    network.answers = [httpx2.Response(401)]
    with pytest.raises(CtxError) as caught:
        fetch(url, strict=False)
    assert "hunter2" not in str(caught.value)


def test_a_proxy_is_given_names_unless_they_are_known_to_be_forbidden(names, network, monkeypatch):
    monkeypatch.setenv("https_proxy", "proxy.test:3128")
    names["mixed.test"] = [PUBLIC, "169.254.169.254"]
    fetch("https://public.test/", strict=False)
    fetch("https://unknown.test/", strict=False)
    with pytest.raises(CtxError, match="metadata"):
        fetch("https://mixed.test/", strict=False)
    assert hosts(network) == ["public.test", "unknown.test"]
    assert network.proxies == ["http://proxy.test:3128"] * 2


def test_strict_mode_never_lets_a_proxy_choose_the_address(network, monkeypatch):
    monkeypatch.setenv("all_proxy", "http://proxy.test")
    fetch("https://public.test/", strict=True)
    for url in ("https://unknown.test/", "http://public.test/"):
        with pytest.raises(CtxError, match="proxy"):
            fetch(url, strict=True)
    assert (hosts(network), network.proxies) == ([PUBLIC], ["http://proxy.test"])


def test_loopback_and_exempt_hosts_go_direct(network, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://proxy.test")
    monkeypatch.setenv("no_proxy", "public.test")
    fetch("http://public.test:81/", strict=False)
    fetch("http://site.test/", strict=False)
    assert (hosts(network), network.proxies) == ([PUBLIC, "127.0.0.1"], [None, None])


def test_five_redirects_are_followed_and_six_are_not(network):
    network.answers = [redirect(f"/{n}") for n in range(download.MAX_REDIRECTS)]
    assert download.download("http://public.test/", strict=True).url == "http://public.test/4"
    network.answers = [redirect(f"/{n}") for n in range(6)]
    with pytest.raises(CtxError, match="5 redirects"):
        fetch("http://public.test/", strict=True)
