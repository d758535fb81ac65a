"""Replies of S3, and of proxies, that the AWS CLI survives or explains."""
import unittest

from mock_s3 import error_xml, page_xml
from mock_server import MockServer, Reply
from tables import partitions

PAGE = Reply(200, page_xml("<Contents><Key>t/d=1/f</Key></Contents>"))


class Replies(unittest.TestCase):
    def discover(self, answer, *arguments, **variables):
        self.mock = self.enterContext(MockServer(answer))
        return partitions("discover", "s3://lake/t", "--endpoint", self.mock.url, *arguments,
                          AWS_MAX_ATTEMPTS="2", **variables)

    def test_an_error_inside_a_200_is_shown(self):
        result = self.discover(lambda _: Reply(200, error_xml("InternalError")))
        self.assertIn("HTTP 200 InternalError", result.stderr)
        self.assertEqual((result.returncode, len(self.mock.requests)), (3, 2))

    def test_a_region_that_is_not_named_is_asked_for(self):
        for refusal in [Reply(301), Reply(400, error_xml("IllegalLocationConstraintException"))]:
            def answer(request):
                if request.method == "HEAD":
                    return Reply(301, headers={"x-amz-bucket-region": "af-south-1"})
                return PAGE if "/af-south-1/" in request.headers["Authorization"] else refusal

            self.assertEqual(self.discover(answer).stdout, "d=1\n")

    def test_these_are_asked_again(self):
        for first in [Reply(307, headers={"x-amz-bucket-region": "us-east-1"}),
                      Reply(400, error_xml("Throttling")),
                      Reply(400, error_xml("RequestLimitExceeded"))]:
            replies = iter([first])
            self.assertEqual(self.discover(lambda _: next(replies, PAGE)).stdout, "d=1\n")

    def test_a_proxy_that_wants_a_login_is_asked_once(self):
        proxy = self.enterContext(MockServer(lambda _: Reply(407)))
        result = partitions("discover", "s3://lake/t", "--endpoint", f"https://{proxy.address}",
                            "--proxy", proxy.url)
        self.assertIn("the proxy asks for a login", result.stderr)
        self.assertEqual([request.method for request in proxy.requests], ["CONNECT"])

    def test_no_proxy_does_not_override_the_option(self):
        proxy = self.enterContext(MockServer(lambda _: PAGE))
        result = self.discover(lambda _: Reply(403), "--proxy", proxy.url, no_proxy="*")
        self.assertEqual((result.stdout, self.mock.requests), ("d=1\n", []))


if __name__ == "__main__":
    unittest.main()
