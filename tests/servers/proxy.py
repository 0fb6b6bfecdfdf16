"""A forward proxy, with tunnels, that alone knows where its names are."""

import socket
from base64 import b64encode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from select import select
from urllib.parse import urlsplit

from servers.base import Server


class ProxyServer(Server):
    """`sites` maps a name to a loopback server; it reaches nothing else. `asked` lists each method and target."""

    def __init__(self, sites=None, *, login=None):
        super().__init__()
        self.sites = dict(sites or {})
        self.login = login
        self.asked = []

    @property
    def environment(self):
        return {"http_proxy": self.url, "https_proxy": self.url, "no_proxy": "", "NO_PROXY": ""}

    def __enter__(self):
        super().__enter__()
        self._http.RequestHandlerClass = _Relay
        return self


class _Relay(BaseHTTPRequestHandler):
    rbufsize = 0  # What follows the headers is left in the socket, for the relay.

    def relay(self):
        proxy, is_tunnel = self.server.owner, self.command == "CONNECT"
        proxy.asked.append((self.command, self.path))
        if (
            proxy.login
            and self.headers["Proxy-Authorization"] != f"Basic {b64encode(proxy.login.encode()).decode()}"
        ):
            return self.send_error(407)
        target = urlsplit(f"//{self.path}" if is_tunnel else self.path)
        if target.hostname not in proxy.sites:
            return self.send_error(502)
        with socket.create_connection(("127.0.0.1", proxy.sites[target.hostname].port)) as site:
            if is_tunnel:
                self.send_response(200)
                self.end_headers()
            else:
                del self.headers["Proxy-Authorization"]
                head = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
                site.sendall(f"{self.command} {self.path} HTTP/1.0\r\n{head}\r\n".encode())
            _pass_on(self.connection, site)

    do_GET = do_POST = do_CONNECT = relay

    def log_message(self, *_):
        pass


def _pass_on(client, site):
    other = {client: site, site: client}
    with suppress(OSError):
        while True:
            # TLS may hold bytes that the socket no longer shows.
            is_pending = hasattr(client, "pending") and client.pending()
            for line in [client] if is_pending else select(list(other), [], [])[0]:
                if not (data := line.recv(1 << 16)):
                    return
                other[line].sendall(data)
