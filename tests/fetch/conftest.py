import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The only names that resolve. Whatever they resolve to, no socket leaves loopback."""
    known = {"site.test": ["127.0.0.1"], "other.test": ["127.0.0.1"], "127.0.0.1": ["127.0.0.1"]}
    connect = socket.socket.connect

    def look_up(host, port, *_, **__):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "unknown name")
        addresses = known[host]() if callable(known[host]) else known[host]
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, port)) for address in addresses]

    def connect_locally(self, address):
        assert ip_address(address[0]).is_loopback, address
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(socket.socket, "connect", connect_locally)
    monkeypatch.setenv("no_proxy", "unused.test")  # so that macOS and Windows ignore the system's proxy
    return known


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(self)
        self.server.pages[self.path](self)

    do_CONNECT = do_GET

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self, tls):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages = {}
        self.seen = []
        self.url = f"http{'s' if tls else ''}://site.test:{self.server_port}"

    def add(self, path, body=b"", kind="text/plain", status=200, **headers):
        def answer(request):
            request.send_response(status)
            for name, value in {"content_type": kind, **headers}.items():
                if value:
                    request.send_header(name.replace("_", "-"), value)
            request.end_headers()
            request.wfile.write(body.encode() if isinstance(body, str) else body)

        self.pages[path] = answer
        return self.url + path

    def handle_error(self, *_):
        pass  # clients hang up on purpose


@pytest.fixture
def serve():
    sites = []

    def start(tls=None):
        sites.append(Site(tls))
        threading.Thread(target=sites[-1].serve_forever, args=(0.01,), daemon=True).start()
        return sites[-1]

    yield start
    for site in sites:
        site.shutdown()
        site.server_close()


@pytest.fixture
def site(serve):
    return serve()
