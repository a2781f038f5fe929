"""A proxy on loopback that passes a server's answers on at a limited rate."""

import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress


class SlowLink(socketserver.ThreadingTCPServer):
    """`streamed` counts the bytes of WebSockets from the server. Only these are slowed: scripts are fetched once."""

    daemon_threads = True

    def __init__(self, port, bits_a_second):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.port, self.bits_a_second, self.streamed, self.sockets = port, bits_a_second, 0, 0
        self.url = f"http://127.0.0.1:{self.server_address[1]}"


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        link, is_stream = self.server, False
        with socket.create_connection(("127.0.0.1", link.port)) as server, suppress(OSError):
            threading.Thread(target=self._forward, args=(server,), daemon=True).start()
            while chunk := server.recv(16_384):
                if chunk.startswith(b"HTTP/1.1 101"):
                    is_stream = True
                    link.sockets += 1
                if is_stream:
                    link.streamed += len(chunk)
                    time.sleep(8 * len(chunk) / link.bits_a_second)
                self.request.sendall(chunk)

    def _forward(self, server):
        with suppress(OSError):
            while chunk := self.request.recv(65_536):
                server.sendall(chunk)
            server.shutdown(socket.SHUT_RDWR)


@contextmanager
def slow_link(url, bits_a_second):
    with SlowLink(int(url.rpartition(":")[2]), bits_a_second) as link:
        threading.Thread(target=link.serve_forever, daemon=True).start()
        try:
            yield link
        finally:
            link.shutdown()
