"""ListObjectsV2 on loopback, with the faults and latency that real servers don't give on cue."""
import bisect
import html
import http.server
import re
import ssl
import subprocess
import threading
import time
import urllib.parse

from s3_signing import authorization

PAGE = 1000


class Files:
    """The sorted keys of `count` files in each directory, without making them all."""

    def __init__(self, directories, count):
        self.directories = sorted(directories)
        self.count = count

    def __len__(self):
        return len(self.directories) * self.count

    def __getitem__(self, index):
        return f"{self.directories[index // self.count]}part-{index % self.count:05}"


def error_xml(code, message="refused", extra=""):
    return f"<Error><Code>{code}</Code><Message>{message}</Message>{extra}</Error>"


def page_xml(entries="", token=None):
    more = f"<NextContinuationToken>{token}</NextContinuationToken>" if token else ""
    return ('<?xml version="1.0" encoding="UTF-8"?>'
            '<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">'
            f"{entries}{more}"
            f"<IsTruncated>{'true' if token else 'false'}</IsTruncated></ListBucketResult>")


def list_page(keys, query, most=PAGE):
    prefix = query.get("prefix", "")
    if "continuation-token" in query:
        index = int(query["continuation-token"].strip("+/="))
    else:
        index = max(bisect.bisect_left(keys, prefix),
                    bisect.bisect_right(keys, query.get("start-after", "")))
    encoded = query.get("encoding-type") == "url"
    encode = (lambda text: urllib.parse.quote_plus(text, "/")) if encoded else html.escape
    encoding = "<EncodingType>url</EncodingType>" if encoded else ""
    entries = []
    while index < len(keys) and (key := keys[index]).startswith(prefix):
        if len(entries) == most:
            return page_xml("".join(entries) + encoding, f"+{index}/=")
        slash = key.find("/", len(prefix)) if query.get("delimiter") else -1
        if slash < 0:
            entries.append(f"<Contents><Key>{encode(key)}</Key>"
                           "<LastModified>2024-03-01T10:00:00.000Z</LastModified>"
                           "<Size>4</Size></Contents>")
            index += 1
        else:
            folded = encode(key[:slash + 1])
            entries.append(f"<CommonPrefixes><Prefix>{folded}</Prefix></CommonPrefixes>")
            index = bisect.bisect_left(keys, key[:slash] + "0")
    return page_xml("".join(entries) + encoding)


def make_certificate(pem):
    """Writes a self-signed certificate for 127.0.0.1, with its key."""
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=t",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem],
                   check=True, capture_output=True)
    return pem


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        mock = self.server
        url = urllib.parse.urlsplit(self.path)
        query = dict(urllib.parse.parse_qsl(url.query, keep_blank_values=True))
        with mock.lock:
            mock.requests.append((query, self.headers))
            mock.connections.add(self.client_address)
            number = len(mock.requests)
        time.sleep(mock.latency)
        reply = mock.fault(number, query) or self.check(url.path, query)
        if reply == "hang up":
            self.close_connection = True
            return
        status, body, *headers = reply or (200, list_page(mock.keys, query, mock.page))
        self.send_response(status)
        for name, value in [("Content-Length", len(body.encode())), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def check(self, path, query):
        given = self.headers["Authorization"]
        if not given:
            return None if self.server.public else (403, error_xml("AccessDenied"))
        region = self.server.region
        if f"/{region}/s3/" not in given:
            return self.server.wrong_region or (400, error_xml(
                "AuthorizationHeaderMalformed", extra=f"<Region>{region}</Region>"))
        names = re.search("SignedHeaders=([^,]*)", given)[1].split(";")
        names += [name.lower() for name in self.headers if name.lower().startswith("x-amz-")]
        signed = {name: self.headers[name] for name in names}
        if given.replace(" ", "") != authorization(
                "GET", path, query, signed, region).replace(" ", ""):
            return 403, error_xml("SignatureDoesNotMatch")
        return None

    def log_message(self, *_):
        pass


class MockS3(http.server.ThreadingHTTPServer):
    """Serves `keys`, which are sorted, for any bucket.

    `fault(number, query)` may answer a request itself, with (status, body, headers...) or
    "hang up". `certificate` is a PEM file with a key, for TLS. `page` is the most keys in a reply.
    """
    request_queue_size = 128

    def __init__(self, keys, latency=0, certificate=None, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.page = PAGE
        self.keys = keys
        self.latency = latency
        self.fault = lambda number, query: None
        self.region = "us-east-1"
        self.wrong_region = None
        self.public = False
        self.lock = threading.Lock()
        self.requests = []
        self.connections = set()
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
