"""An HTTP server on loopback that records its requests, and breaks its replies on cue."""
import dataclasses
import http.server
import json
import socket
import ssl
import struct
import sys
import threading
import urllib.parse


@dataclasses.dataclass
class Request:
    method: str
    target: str
    headers: object
    body: bytes

    def __post_init__(self):
        self.encoded_path, _, query = self.target.partition("?")
        self.path = urllib.parse.unquote(self.encoded_path)
        self.query = dict(urllib.parse.parse_qsl(query, keep_blank_values=True))


@dataclasses.dataclass
class Reply:
    """`body` is bytes, text, or else sent as JSON. With `cut`, so many bytes of it are sent."""
    status: int = 200
    body: object = b""
    headers: dict = dataclasses.field(default_factory=dict)
    cut: int = None
    reset: bool = False
    has_length: bool = True

    def __post_init__(self):
        if not isinstance(self.body, (bytes, str)):
            self.body = json.dumps(self.body)
        if isinstance(self.body, str):
            self.body = self.body.encode()


def broken(chance, reply):
    """The reply, or in one case of three a way in which it fails."""
    half = len(reply.body) // 2
    return chance.choice([Reply(500), Reply(503), dataclasses.replace(reply, cut=half),
                          dataclasses.replace(reply, cut=half, reset=True),
                          dataclasses.replace(reply, cut=half, has_length=False), *[reply] * 10])


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        request = Request(self.command, self.requestline.split()[1], self.headers, body)
        self.server.requests.append(request)
        reply = self.server.fault(request, self.server.answer(request))
        self.send_response(reply.status)
        length = {"Content-Length": len(reply.body)} if reply.has_length else {}
        for name, value in {**length, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body[:reply.cut])
        self.close_connection = reply.cut is not None or not reply.has_length
        if reply.reset:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()

    do_GET = do_HEAD = do_POST = do_PUT = do_CONNECT = serve

    def log_message(self, *_):
        pass


class MockServer(http.server.ThreadingHTTPServer):
    """`answer(request)` gives a Reply, which `fault(request, reply)` may replace."""
    request_queue_size = 256

    def __init__(self, answer=None, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if answer:
            self.answer = answer
        self.fault = lambda request, reply: reply
        self.requests = []
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if certificate else 'http'}://{self.address}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], OSError):  # A client may hang up at any time.
            super().handle_error(request, client_address)
