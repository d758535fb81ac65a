"""Signature Version 4, written apart from the product's, to fill test servers and to check it."""
import hashlib
import hmac
import re
import urllib.parse

KEY_ID = "testkey"
SECRET = "testsecret123"


def authorization(method, path, query, headers, region, service="s3", key_id=KEY_ID):
    """`headers` are those to sign, in lower case. `path` is encoded already, `query` is not."""
    names = ";".join(sorted(headers))
    canonical = "\n".join([
        method, path,
        urllib.parse.urlencode(sorted(query.items()), quote_via=urllib.parse.quote),
        "".join(f"{name}:{headers[name]}\n" for name in sorted(headers)),
        names, headers["x-amz-content-sha256"]])
    time = headers["x-amz-date"]
    scope = [time[:8], region, service, "aws4_request"]
    text = "\n".join(["AWS4-HMAC-SHA256", time, "/".join(scope),
                      hashlib.sha256(canonical.encode()).hexdigest()])
    key = f"AWS4{SECRET}".encode()
    for part in scope + [text]:
        key = hmac.digest(key, part.encode(), "sha256")
    return (f"AWS4-HMAC-SHA256 Credential={key_id}/{'/'.join(scope)}, "
            f"SignedHeaders={names}, Signature={key.hex()}")


def is_signed(request, service):
    """Whether a mock server's request is signed with SECRET, under any key id and region."""
    given = request.headers["Authorization"] or ""
    parts = re.search(r"Credential=(\w+)/\d+/([^/]+)/.*SignedHeaders=([^,]*)", given)
    if not parts or (request.headers["x-amz-content-sha256"]
                     != hashlib.sha256(request.body).hexdigest()):
        return False
    headers = {name: request.headers[name] for name in parts[3].split(";")}
    path = urllib.parse.quote(request.path.removeprefix(f"http://{headers['host']}"))
    return given == authorization(request.method, path, request.query, headers, parts[2], service,
                                  parts[1])
