"""The S3 client against a loopback mock: call counts, faults, redirects and TLS."""
import json
import random
import socket
import tempfile
import threading
import unittest

from mock_s3 import Files, MockS3, error_xml, list_page, make_certificate, page_xml
from s3_signing import SECRET
from tables import calendar, partitions

NAMES = calendar(2, 40, 30)


def table(names, files=1):
    return Files([f"t/{name}/" for name in names], files)


def discover(mock, *arguments, **variables):
    return partitions("discover", "s3://lake/t", "--endpoint", mock.url, *arguments, **variables)


class Calls(unittest.TestCase):
    def check(self, names, files, most_calls, walk_calls):
        columns = ",".join(part.split("=")[0] for part in names[0].split("/"))
        for arguments in [[], ["--columns", columns]]:
            with self.subTest(arguments), MockS3(table(names, files)) as mock:
                result = discover(mock, *arguments)
                self.assertTrue(result.stdout.splitlines() == names, result.stderr)
                self.assertLessEqual(len(mock.requests), most_calls)
                self.assertIn(f" in {len(mock.requests)} calls (a directory walk takes "
                              f"{walk_calls:,} calls)", result.stderr)
                self.assertLessEqual(len(mock.connections), 16)

    def test_hourly_partitions_of_one_file(self):
        self.check(calendar(10, 12, 30, 24), 1, 100, 90131)

    def test_daily_partitions_of_one_file(self):
        self.check(calendar(28, 12, 30), 1, 30, 10445)

    def test_daily_partitions_of_200_files(self):
        self.check(calendar(28, 12, 30), 200, 400, 10445)

    def test_one_column(self):
        self.check(calendar(3650), 200, 7, 3651)

    def test_many_small_directories_at_the_top(self):
        self.check(calendar(3650, 2), 1, 25, 10951)

    def test_a_walk_opens_no_partition(self):
        with MockS3(table(NAMES)) as mock:
            result = discover(mock, "--walk", "--columns", "year,month,day")
        self.assertTrue(result.stdout.split() == NAMES)
        self.assertEqual([query["delimiter"] for query, _ in mock.requests], ["/"] * (1 + 2 + 80))

    def test_a_filter_lists_nothing_else(self):
        with MockS3(table(NAMES)) as mock:
            result = discover(mock, "--filter", "year=1991/month=1")
        self.assertEqual(result.stdout.split(), [n for n in NAMES if "1991/month=1/" in n])
        for query, _ in mock.requests:
            self.assertTrue(query["prefix"].startswith("t/year=1991/month=1/"), query)


class Faults(unittest.TestCase):
    def setUp(self):
        self.mock = self.enterContext(MockS3(table(NAMES)))

    def assert_found_all(self, result):
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertTrue(result.stdout.split() == NAMES)

    def assert_failed(self, result, *words):
        self.assertEqual((result.returncode, result.stdout), (3, ""), result.stderr)
        for word in words + ("try:",):
            self.assertIn(word, result.stderr)
        self.assertNotIn(SECRET, result.stderr)

    def test_passing_faults_are_retried(self):
        whole = page_xml("<Contents><Key>t/year=1/month=1/day=1/f</Key></Contents>")
        for fault in [(503, error_xml("SlowDown")), (500, ""), (400, error_xml("RequestTimeout")),
                      (200, whole[:-10]), (200, "<html/>"), "hang up",
                      (200, whole.replace("false", "true")), (200, whole.replace("t/", "u/"))]:
            with self.subTest(fault):
                self.mock.requests.clear()
                self.mock.fault = lambda number, _: fault if number in (1, 2, 5) else None
                self.assert_found_all(discover(self.mock))

    def test_an_empty_page_does_not_end_a_listing(self):
        def empty_first_page(_, query):
            if "continuation-token" not in query:
                return 200, page_xml(token="empty")
            if query["continuation-token"] == "empty":
                del query["continuation-token"]
                return 200, list_page(self.mock.keys, query)

        self.mock.fault = empty_first_page
        self.assert_found_all(discover(self.mock))
        self.assertEqual(len(discover(self.mock, "--sizes").stdout.splitlines()), len(NAMES))

    def test_a_lasting_fault_stops_it(self):
        self.mock.fault = lambda *_: (503, error_xml("SlowDown"))
        self.assert_failed(discover(self.mock, AWS_MAX_ATTEMPTS="3"), "503 SlowDown", "3 tries")
        self.assertEqual(len(self.mock.requests), 3)

    def test_tokens_in_a_circle_stop_it(self):
        self.mock.fault = lambda number, _: (200, page_xml(token=f"t{number % 3}"))
        self.assert_failed(discover(self.mock), "repeats a continuation token")

    def test_a_denial_part_way_writes_no_ddl(self):
        self.mock.fault = lambda _, query: (
            (403, error_xml("AccessDenied")) if "1991" in query["prefix"] else None)
        result = partitions("recover", "s3://lake/t", "--endpoint", self.mock.url, "--table", "t",
                            "--known", "/dev/null", "--columns", "year,month,day")
        self.assert_failed(result, "403 AccessDenied", "s3:ListBucket")

    def test_a_token_is_signed_and_never_printed(self):
        token = "session/token+1234="
        self.assert_found_all(discover(self.mock, "--requester-pays", AWS_SESSION_TOKEN=token))
        headers = self.mock.requests[0][1]
        self.assertEqual(headers["x-amz-security-token"], token)
        self.assertEqual(headers["x-amz-request-payer"], "requester")

        self.mock.fault = lambda *_: (400, error_xml("ExpiredToken", f"{token} {SECRET}"))
        result = discover(self.mock, AWS_SESSION_TOKEN=token)
        self.assert_failed(result, "ExpiredToken: *** ***", "renew")

    def test_without_keys_nothing_is_sent_unless_asked(self):
        none = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}
        self.assert_failed(discover(self.mock, **none), "no AWS credentials")
        self.assertEqual(self.mock.requests, [])
        self.mock.public = True
        self.assert_found_all(discover(self.mock, "--no-sign-request", **none))

    def test_a_redirect_changes_the_region_but_not_the_endpoint(self):
        other = self.enterContext(MockS3([]))
        self.mock.region = "eu-west-1"
        self.assert_found_all(discover(self.mock, http_proxy=other.url))
        self.mock.wrong_region = (301, error_xml("PermanentRedirect"), ("Location", other.url),
                                  ("x-amz-bucket-region", "eu-west-1"))
        self.assert_found_all(discover(self.mock))
        self.mock.wrong_region = (307, error_xml("TemporaryRedirect"), ("Location", other.url))
        self.assert_failed(discover(self.mock), "307 TemporaryRedirect")
        self.assertEqual(other.requests, [])

    def test_a_proxy_is_used_when_named(self):
        target = self.enterContext(MockS3([]))
        self.assert_found_all(discover(target, "--proxy", self.mock.url))
        self.assertEqual(target.requests, [])

    def test_a_certificate_must_be_trusted(self):
        pem = make_certificate(self.enterContext(tempfile.TemporaryDirectory()) + "/server.pem")
        secure = self.enterContext(MockS3(table(NAMES), certificate=pem))
        self.assert_failed(discover(secure), "certificate", "--ca-bundle")
        self.assertEqual(secure.requests, [])
        self.assert_found_all(discover(secure, AWS_CA_BUNDLE=pem))

    def test_spaces_and_pluses_stay_apart(self):
        self.mock.keys = sorted(["t/a=x y/b=1/f", "t/a=x+y/b=&<ü/f", "t/a=%2B/b=1/f"])
        for encoding in ["url", "ignored"]:
            self.mock.fault = lambda _, query: (
                200, list_page(self.mock.keys, {**query, "encoding-type": encoding}))
            found = json.loads(discover(self.mock, "--format", "json").stdout)["partitions"]
            self.assertEqual([(each["name"], each["directory"]) for each in found], [
                ("a=+/b=1", "a=%2B/b=1"), ("a=x y/b=1",) * 2, ("a=x+y/b=&<ü",) * 2])


class ShortPages(unittest.TestCase):
    def test_markers_alone_do_not_end_the_sample(self):
        names = calendar(2, 2, 2)
        markers = {name[:end] for name in names for end in range(len(name)) if name[end] == "/"}
        for ending in ["/", "_$folder$"]:
            keys = [f"t/{name}/f" for name in names] + [f"t/{name}{ending}" for name in markers]
            for page in [1, 2, 3]:
                with self.subTest(ending=ending, page=page), MockS3(sorted(keys)) as mock:
                    mock.page = page
                    self.assertEqual(discover(mock).stdout.split(), names)

    def test_staging_files_after_markers_do_not_end_it(self):
        keys = ["t/y=1/", "t/y=1/m=1/", *(f"t/y=1/m=1/_tmp/{i:04}" for i in range(1500)),
                "t/y=1/m=1/d=1/f"]
        with MockS3(keys) as mock:
            self.assertEqual(discover(mock).stdout, "y=1/m=1/d=1\n")

    def test_the_size_of_a_page_changes_nothing(self):
        for seed in range(12):
            chance = random.Random(seed)
            names = calendar(*(chance.randint(1, 3) for _ in range(chance.randint(1, 4))))
            keys = {f"t/{name}/f" for name in names}
            keys |= {f"t/{name[:end]}{chance.choice(['/', '/', '/_SUCCESS', '/a.txt'])}"
                     for name in names for end in range(len(name)) if name[end] == "/"}
            with self.subTest(seed), MockS3(sorted(keys)) as mock:
                mock.page = chance.randint(1, 4)
                self.assertEqual(discover(mock).stdout.split(), names)


class Outages(unittest.TestCase):
    def test_a_server_that_has_replied_is_waited_for(self):
        for reply in [(200, page_xml(token="+0/=")), (503, error_xml("SlowDown"))]:
            with self.subTest(reply[0]), MockS3(table(NAMES)) as first:
                self.addCleanup(self.go_away_after(first, reply).join)
                result = discover(first)
                self.assertTrue(result.stdout.split() == NAMES, result.stderr)

    def go_away_after(self, first, reply):
        """Refuses connections for 0.6 s after the first reply, then serves on the same port."""
        back = threading.Timer(0.6, lambda: self.enterContext(
            MockS3(first.keys, port=first.server_port)))

        def leave(*_):
            first.shutdown()
            first.socket.close()
            back.start()
            return *reply, ("Connection", "close")

        first.fault = leave
        return back

    def test_a_server_that_never_replied_gets_three_tries_or_those_asked_for(self):
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            for attempts, told in [("", "3 tries"), ("4", "4 tries")]:
                result = partitions("discover", "s3://lake/t", "--endpoint",
                                    f"http://127.0.0.1:{closed.getsockname()[1]}",
                                    AWS_MAX_ATTEMPTS=attempts)
                self.assertEqual(result.returncode, 3)
                self.assertIn(told, result.stderr)

    def test_a_broken_handshake_is_retried(self):
        pem = make_certificate(self.enterContext(tempfile.TemporaryDirectory()) + "/server.pem")
        mock = self.enterContext(MockS3(table(NAMES), certificate=pem))
        broken = []

        def accept():
            if len(broken) == 3:
                return mock.socket.accept()
            broken.append(socket.socket.accept(mock.socket)[0].close())
            raise OSError("closed before the handshake")

        mock.get_request = accept
        result = discover(mock, "--ca-bundle", pem)
        self.assertTrue(result.stdout.split() == NAMES, result.stderr)


if __name__ == "__main__":
    unittest.main()
