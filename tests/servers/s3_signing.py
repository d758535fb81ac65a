"""Signature Version 4, written apart from the product's, to fill test servers and to check it."""
import hashlib
import hmac
import urllib.parse

KEY_ID = "testkey"
SECRET = "testsecret123"


def authorization(method, path, query, headers, region):
    """`headers` are those to sign, in lower case. `path` is encoded already, `query` is not."""
    names = ";".join(sorted(headers))
    canonical = "\n".join([
        method, path,
        urllib.parse.urlencode(sorted(query.items()), quote_via=urllib.parse.quote),
        "".join(f"{name}:{headers[name]}\n" for name in sorted(headers)),
        names, headers["x-amz-content-sha256"]])
    time = headers["x-amz-date"]
    scope = [time[:8], region, "s3", "aws4_request"]
    text = "\n".join(["AWS4-HMAC-SHA256", time, "/".join(scope),
                      hashlib.sha256(canonical.encode()).hexdigest()])
    key = f"AWS4{SECRET}".encode()
    for part in scope + [text]:
        key = hmac.digest(key, part.encode(), "sha256")
    return (f"AWS4-HMAC-SHA256 Credential={KEY_ID}/{'/'.join(scope)}, "
            f"SignedHeaders={names}, Signature={key.hex()}")
