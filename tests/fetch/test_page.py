"""Fetching from real servers on loopback."""

import codecs
import gzip
import json
import select
import socket
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import need

from ctxsieve.core.errors import CtxError
from ctxsieve.fetch import content, download
from ctxsieve.fetch.page import Page, fetch

KOREAN = "똠방각하는 오늘도 문서를 읽고 질문에 답합니다. 한국어 문장을 올바르게 읽어야 합니다."  # 똠 is only in CP949


def get(url):
    return fetch(url, strict=False)


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context with a trusted certificate for site.test and far.test."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=site.test -addext subjectAltName=DNS:site.test,DNS:far.test"
    subprocess.run(
        [need("openssl"), *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


def test_a_page_is_converted_against_its_final_url(site):
    body = gzip.compress(b"<title>Guide</title><h1>Start</h1><a href=next>Next</a>")
    site.add("/docs/start", body, "text/html", content_encoding="gzip")
    page = get(site.add("/", status=301, location="/docs/start"))
    assert page == Page("Guide", f"# Start\n\n[Next]({site.url}/docs/next)")


def test_threads_get_their_own_pages(site):
    urls = [site.add(f"/{n}", f"<p>page {n}", "text/html") for n in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert [page.text for page in pool.map(get, urls)] == [f"page {n}" for n in range(12)]


@pytest.mark.parametrize(
    ("path", "kind", "body", "expected"),
    [
        ("/a", "text/markdown", "# Hi\n<b>x</b>\n", ("Hi", "# Hi\n<b>x</b>\n")),
        ("/README.md?raw=1", "text/plain", "# Hi\n", ("Hi", "# Hi\n")),
        ("/a", "text/plain", "<html>  [x]\n", ("", "<html>  [x]\n")),
        ("/a.ts", "video/mp2t", "let a;", ("", "let a;")),
        ("/a", "", "<!DOCTYPE html><h2>Hi</h2>", ("", "## Hi")),
        ("/a", "", "<!DOCTYPE html><h2>Hi</h2>".encode("utf-16"), ("", "## Hi")),
        ("/a.MD", "text/plain", "a\r# Hi\rb\r", ("Hi", "a\n# Hi\nb\n")),
        ("/a", "application/json", "{broken", ("", "{broken")),
        ("/a", "text/plain", r'{"a":"\ud55c \ud800","a":[1.10,{}]}', ("", '{\n  "a": "한 \\ud800",\n  "a": [\n    1.10,\n    {}\n  ]\n}')),
    ],
)  # fmt: skip
def test_kinds(site, path, kind, body, expected):
    page = get(site.add(path, body, kind))
    assert (page.title, page.text) == expected


@given(
    st.recursive(
        st.none() | st.integers() | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=10,
    )
)
def test_json_is_indented_as_the_standard_library_would(value):
    assert content.pretty_json(json.dumps(value)) == json.dumps(value, indent=2, ensure_ascii=False)


@pytest.mark.parametrize(
    ("charset", "body", "text"),
    [
        ("EUC-KR", b"<meta charset=utf-8>" + KOREAN.encode("cp949"), KOREAN),
        ("", b"<meta http-equiv=Content-Type content='text/html; charset=ks_c_5601-1987'>" + KOREAN.encode("cp949"), KOREAN),
        ("", KOREAN.encode("cp949"), KOREAN),
        ("latin1", codecs.BOM_UTF8 + KOREAN.encode(), KOREAN),
        ("", KOREAN.encode("utf-16"), KOREAN),
        ("", b"<meta charset=utf-16>" + KOREAN.encode(), KOREAN),
        ("base64", KOREAN.encode(), KOREAN),
        ("nonsense", KOREAN.encode(), KOREAN),
        ("ISO-8859-1", b"\x93caf\xe9\x94", "“café”"),
        ("Shift_JIS", "①日本".encode("cp932"), "①日本"),
        ("us-ascii", KOREAN.encode(), KOREAN),
        ("", b"<meta charset=unicode>" + KOREAN.encode(), KOREAN),
    ],
    ids=range(12),
)  # fmt: skip
def test_charsets(site, charset, body, text):
    assert get(site.add("/", body, f"text/html; charset={charset}")).text == text


@pytest.mark.parametrize(
    ("labels", "codec", "text"),
    [
        ("euc-kr euc_kr ks_c_5601-1987 cp949 windows-949 x-windows-949", "cp949", "똠"),
        ("latin-1 latin1 iso-8859-1", "cp1252", "€"),
        ("gb2312 gbk x-gbk", "gb18030", "镕𠀀"),
        ("shift_jis windows-31j x-sjis", "cp932", "①"),
        ("tis-620 windows-874", "cp874", "ก€"),
        ("iso-2022-kr", "iso2022_kr", "Korean text that is mostly in ASCII, since shift bytes are control characters: 한"),
    ],
)  # fmt: skip
def test_a_label_stands_for_the_character_set_that_pages_really_use(labels, codec, text):
    for label in labels.split():
        assert content.decode(text.encode(codec), label, markup=False) == text, label


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"status": 404}, "HTTP 404 Not Found"),
        ({"status": 302}, "HTTP 302"),
        ({"body": "x", "kind": "application/pdf"}, "Cannot read application/pdf"),
        ({"body": "x", "kind": "image/png"}, "Cannot read image/png"),
        ({"body": "%PDF-1.7", "kind": "text/html"}, "Cannot read a PDF"),
        ({"body": bytes(range(256)), "kind": "application/octet-stream"}, "Cannot read binary"),
        ({"body": "<div id=app></div><script>draw()</script>", "kind": "text/html"}, "JavaScript"),
        ({}, "empty"),
        ({"body": "half", "content_length": "100"}, "complete"),
        ({"body": "not gzip", "content_encoding": "gzip"}, "damaged"),
        ({"content_length": "50000001"}, "limit of 50.0 MB"),
    ],
)
def test_failures_name_their_cause(site, answer, cause):
    with pytest.raises(CtxError, match=cause):
        get(site.add("/", **answer))


def test_unknown_names_closed_ports_and_bad_proxies(monkeypatch):
    with pytest.raises(CtxError, match="Cannot find the address"):
        get("http://far.test/")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(CtxError, match=r"Cannot fetch http://site\.test"):
            get(f"http://site.test:{deaf.getsockname()[1]}/")
    monkeypatch.setenv("http_proxy", "gopher://proxy.test")
    with pytest.raises(CtxError, match="proxy's URL"):
        get("http://far.test/")


def test_size_is_capped_after_unpacking(site):
    with pytest.raises(CtxError, match=r"limit of 50\.0 MB"):
        get(site.add("/", gzip.compress(b"a" * 10_000_000) * 100, content_encoding="gzip"))


@pytest.mark.parametrize(
    ("start", "piece", "secure", "cause"),
    [(b"\r\n", b"a" * 2**20, False, "limit"), (b"\r\n", b"a", False, "Timed out"), (b"X: ", b"a", False, "Timed out"), (b"X: ", b"a", True, "Timed out")],
    ids=["flood", "dripping body", "dripping header", "dripping over TLS"],
)  # fmt: skip
def test_an_endless_answer_is_cut_off(serve, request, monkeypatch, start, piece, secure, cause):
    site = serve(request.getfixturevalue("tls") if secure else None)
    hung_up = threading.Event()

    def answer(handler):
        try:
            handler.wfile.write(b"HTTP/1.1 200 OK\r\n" + start)
            while True:
                handler.wfile.write(piece)
                time.sleep(0.01)
        finally:
            hung_up.set()

    site.pages["/"] = answer
    if cause == "Timed out":
        monkeypatch.setattr(download, "MAX_SECONDS", 1)
    with pytest.raises(CtxError, match=cause):
        get(site.url)
    assert not site.seen or hung_up.wait(30)


def test_a_lookup_that_hangs_is_timed_out(names, monkeypatch):
    over = threading.Event()
    names["slow.test"] = lambda: over.wait() and []
    monkeypatch.setattr(download, "MAX_SECONDS", 0.1)
    with pytest.raises(CtxError, match="Timed out"):
        get("http://slow.test/")
    over.set()


def test_tls_checks_the_name_and_the_authority(serve, tls, monkeypatch):
    url = serve(tls).add("/", "secure")
    assert get(url).text == "secure"
    with pytest.raises(CtxError, match=r"other\.test.*CERTIFICATE_VERIFY_FAILED"):
        get(url.replace("site.test", "other.test"))
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(CtxError, match="SSL_CERT_FILE"):
        get(url)


def test_through_a_real_proxy(serve, tls, names, monkeypatch):
    proxy, origin = serve(), serve(tls)
    origin.add("/", "tunnelled")
    proxy.add("http://far.test/", "forwarded")

    def tunnel(handler):
        with socket.create_connection(origin.server_address) as far:
            handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: handler.connection, handler.connection: far}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                other[source].sendall(data)

    proxy.pages["far.test:443"] = proxy.pages["93.184.216.34:443"] = tunnel
    monkeypatch.setenv("all_proxy", proxy.url.replace("//", "//ann:pw@"))
    assert get("http://far.test/").text == "forwarded"
    assert get("https://far.test/").text == "tunnelled"
    names["far.test"] = ["93.184.216.34"]
    assert fetch("https://far.test/", strict=True).text == "tunnelled"
    assert [seen.path for seen in proxy.seen] == ["http://far.test/", "far.test:443", "93.184.216.34:443"]
    assert all(seen.headers["proxy-authorization"] for seen in proxy.seen)
    assert [(seen.headers["host"], seen.headers["proxy-authorization"]) for seen in origin.seen] == [
        ("far.test", None)
    ] * 2
