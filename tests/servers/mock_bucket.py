"""The bucket `lake`, with the contents of its objects, on loopback."""
import bisect
import hashlib
import re
import time
import urllib.parse

from mock_s3 import error_xml, page_xml
from mock_server import MockServer, Reply
from s3_signing import is_signed


class MockBucket(MockServer):
    """Lists flat, and serves ranges. `takes(key_id, token)` says which keys are still good."""

    def __init__(self):
        super().__init__()
        self.objects = {}
        self.keys = []
        self.page = 1000
        self.takes = lambda key_id, token: True

    def put(self, key, content, modified=None):
        if key not in self.objects:
            bisect.insort(self.keys, key)
        self.objects[key] = (content, f'"{hashlib.md5(content).hexdigest()}"',
                             modified or time.time())

    def fetched(self):
        """The keys whose contents were asked for, since the last call."""
        keys = {request.path.partition("/lake/")[2] for request in self.requests
                if not request.query and request.headers["Range"] != "bytes=0-0"}
        self.requests.clear()
        return keys

    def answer(self, request):
        if not is_signed(request, "s3"):
            return Reply(403, error_xml("SignatureDoesNotMatch"))
        key_id = re.search(r"Credential=(\w+)", request.headers["Authorization"])[1]
        if not self.takes(key_id, request.headers["x-amz-security-token"]):
            return Reply(400, error_xml("ExpiredToken"))
        if request.query:
            return Reply(200, self.list(request.query))
        key = request.path.partition("/lake/")[2]
        if key not in self.objects:
            return Reply(404, error_xml("NoSuchKey"))
        content, etag, _ = self.objects[key]
        if request.headers["If-Match"] not in (None, etag):
            return Reply(412, error_xml("PreconditionFailed"))
        if not request.headers["Range"]:
            return Reply(200, content, {"ETag": etag})
        first, last = request.headers["Range"].removeprefix("bytes=").split("-")
        first, last = int(first), int(last or len(content) - 1)
        if first >= len(content):
            return Reply(416, error_xml("InvalidRange"))
        return Reply(206, content[first:last + 1],
                     {"ETag": etag, "Content-Range": f"bytes {first}-{last}/{len(content)}"})

    def list(self, query):
        after = query.get("continuation-token") or query.get("start-after", "")
        first = max(bisect.bisect_left(self.keys, query["prefix"]),
                    bisect.bisect_right(self.keys, urllib.parse.unquote(after)))
        keys = [key for key in self.keys[first:first + self.page + 1]
                if key.startswith(query["prefix"])]
        entries = "<EncodingType>url</EncodingType>"
        for key in keys[:self.page]:
            content, etag, modified = self.objects[key]
            entries += (f"<Contents><Key>{urllib.parse.quote_plus(key, '/')}</Key><LastModified>"
                        f"{time.strftime('%FT%T.000Z', time.gmtime(modified))}</LastModified>"
                        f"<ETag>{etag}</ETag><Size>{len(content)}</Size></Contents>")
        return page_xml(entries, len(keys) > self.page and urllib.parse.quote(keys[-2]))
