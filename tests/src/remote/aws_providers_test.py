"""Each source of AWS keys. Every server that could be asked is a mock on loopback."""
import hashlib
import itertools
import json
import re
import sys
import time
import unittest
import urllib.parse

from mock_server import MockServer, Reply
from remote_case import SESSION, BucketCase, sample_files
from s3_signing import SECRET, is_signed

ROLE = "arn:aws:iam::123456789012:role/"


def keys(section, key_id):
    return f"[{section}]\naws_access_key_id = {key_id}\naws_secret_access_key = {SECRET}\n"


def signer(request):
    return re.search(r"Credential=(\w+)", request.headers["Authorization"])[1]


def form(request):
    return dict(urllib.parse.parse_qsl(request.body.decode()))


def in_seconds(seconds):
    return time.strftime("%FT%TZ", time.gmtime(time.time() + seconds))


class Providers(BucketCase):
    def setUp(self):
        super().setUp()
        self.put({"syslog": SESSION["syslog"]})
        self.server = self.enterContext(MockServer(self.give_keys))
        self.lifetime = 3600
        self.serial = itertools.count(1)
        self.variables.update(
            HOME=self.folder, AWS_ACCESS_KEY_ID="", AWS_SECRET_ACCESS_KEY="",
            AWS_ENDPOINT_URL=self.server.url, AWS_ENDPOINT_URL_S3=self.bucket.url,
            AWS_EC2_METADATA_SERVICE_ENDPOINT=self.server.url)

    def give_keys(self, request):
        token, expiry = f"session-{next(self.serial)}", in_seconds(self.lifetime)
        if request.method == "POST":
            call = form(request)
            if call["Action"] == "AssumeRole" and not is_signed(request, "sts"):
                return Reply(403)
            return Reply(200, f"<R><Result><Credentials><AccessKeyId>{call['RoleArn'][len(ROLE):]}"
                         f"</AccessKeyId><SecretAccessKey>{SECRET}</SecretAccessKey><SessionToken>"
                         f"{token}</SessionToken><Expiration>{expiry}</Expiration></Credentials>"
                         "</Result></R>")
        if request.path == "/federation/credentials":
            return Reply(200, {"roleCredentials": {
                "accessKeyId": "SSO", "secretAccessKey": SECRET, "sessionToken": token,
                "expiration": int(time.time() + self.lifetime) * 1000}})
        if request.path == "/latest/api/token":
            return Reply(200, "metadata-token")
        if request.path.endswith("/security-credentials/"):
            return Reply(200, "INSTANCE")
        return Reply(200, {"AccessKeyId": request.path.rpartition("/")[2], "Token": token,
                           "SecretAccessKey": SECRET, "Expiration": expiry})

    def write(self, name, text):
        path = self.folder / ".aws" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def signer(self, *arguments, **variables):
        self.bucket.requests.clear()
        self.server.requests.clear()
        self.run_cli("doctor", "s3://lake/logs/syslog", *arguments, **variables)
        return signer(self.bucket.requests[0])

    def refusal(self, **variables):
        self.bucket.requests.clear()
        told = self.run_cli("doctor", "s3://lake/logs/syslog", status=3, **variables).stderr
        self.assertEqual(self.bucket.requests, [])
        return told

    def process(self, code):
        script = self.write("my keys.py", code)
        self.write("config", f"[default]\ncredential_process = {sys.executable} '{script}' "
                   '"a \\"b\\"" $HOME\n')

    def test_a_role_is_assumed_through_a_chain(self):
        self.write("credentials", keys("default", "BASE"))
        self.write("config", f"[default]\nrole_arn = {ROLE}OWN\nsource_profile = default\n"
                   f"[profile one]\nrole_arn = {ROLE}ONE\nsource_profile = default\n"
                   f"[profile two]\nrole_arn = {ROLE}TWO\nsource_profile = one\nexternal_id = x y\n"
                   "role_session_name = me\nduration_seconds = 900\n")
        self.assertEqual(self.signer(), "OWN")
        self.assertEqual(self.signer("--profile", "two"), "TWO")
        self.assertEqual(list(map(signer, self.server.requests)), ["BASE", "ONE"])
        self.assertEqual(form(self.server.requests[1]), {
            "Action": "AssumeRole", "Version": "2011-06-15", "RoleArn": f"{ROLE}TWO",
            "ExternalId": "x y", "RoleSessionName": "me", "DurationSeconds": "900"})

    def test_a_role_may_have_a_credential_source(self):
        for source, key_id in [("Environment", "OWN"), ("EcsContainer", "TASK"),
                               ("Ec2InstanceMetadata", "INSTANCE")]:
            self.write("config", f"[profile p]\nrole_arn = {ROLE}R\ncredential_source = {source}\n")
            self.assertEqual(self.signer(
                "--profile", "p", AWS_ACCESS_KEY_ID="OWN", AWS_SECRET_ACCESS_KEY=SECRET,
                AWS_CONTAINER_CREDENTIALS_FULL_URI=f"{self.server.url}/TASK",
                AWS_EC2_METADATA_DISABLED="false"), "R")
            self.assertEqual(signer(self.server.requests[-1]), key_id)

    def test_a_failure_is_final_although_other_keys_lie_about(self):
        self.write("credentials", keys("default", "BASE"))
        self.server.fault = lambda *_: Reply(
            403, "<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>")
        role = f"role_arn = {ROLE}R\n"
        for config, word in [
                (f"{role}source_profile = default", "403 AccessDenied"), (role, "source_profile"),
                (f"{role}source_profile = default\nmfa_serial = m", "export-credentials"),
                (f"{role}source_profile = p\n[profile p]\n{role}source_profile = p", "leads back"),
                (f"{role}web_identity_token_file = /nonexistent", "/nonexistent is missing"),
                ("sso_account_id = 1", "aws configure sso")]:
            self.write("config", f"[default]\n{config}\n")
            self.assertIn(word, self.refusal())

    def test_a_web_identity_is_sent_unsigned_and_never_printed(self):
        self.write("credentials", keys("default", "BASE"))
        self.variables.update(AWS_WEB_IDENTITY_TOKEN_FILE=self.write("token", "a.web+token\n"),
                              AWS_ROLE_ARN=f"{ROLE}WEB")
        self.assertEqual(self.signer(), "WEB")
        (request,) = self.server.requests
        self.assertEqual((form(request)["WebIdentityToken"], request.headers["Authorization"]),
                         ("a.web+token", None))
        self.server.fault = lambda *_: Reply(
            400, "<ErrorResponse><Error><Message>bad a.web+token</Message></Error></ErrorResponse>")
        self.assertIn("bad ***", self.refusal())

    def test_sso_takes_the_cached_login(self):
        account = "[default]\nsso_account_id = 12\nsso_role_name = Reader\n"
        portal = f"sso_start_url = {self.server.url}\nsso_region = eu-west-1\n"
        for config, cached_as in [(account + portal, self.server.url),
                                  (f"{account}sso_session = s\n[sso-session s]\n{portal}", "s")]:
            self.write("config", config)
            self.assertIn("aws sso login", self.refusal())
            name = f"sso/cache/{hashlib.sha1(cached_as.encode()).hexdigest()}.json"
            self.write(name, json.dumps({"accessToken": "login", "expiresAt": in_seconds(-9)}))
            self.assertIn("expired", self.refusal())
            self.write(name, json.dumps({"accessToken": "login", "expiresAt": in_seconds(600)}))
            self.assertEqual(self.signer(), "SSO")
            (request,) = self.server.requests
            self.assertEqual((request.query, request.headers["x-amz-sso_bearer_token"]),
                             ({"account_id": "12", "role_name": "Reader"}, "login"))

    def test_a_process_runs_without_a_shell(self):
        printed = json.dumps({"Version": 1, "AccessKeyId": "RUN", "SecretAccessKey": SECRET})
        self.process(f"import sys\nassert sys.argv[1:] == ['a \"b\"', '$HOME']\nprint('{printed}')")
        self.assertEqual(self.signer(), "RUN")
        for code, word in [(f"print('{printed}'); exit(7)", "exited with 7"),
                           (f"print('{printed[:-1]}')", "printed no JSON")]:
            self.process(code)
            told = self.refusal()
            self.assertIn(word, told)
            self.assertNotIn(SECRET, told)

    def test_a_container_comes_before_the_instance_and_uses_no_proxy(self):
        self.assertEqual(self.signer(
            "--proxy", self.bucket.url, AWS_EC2_METADATA_DISABLED="false",
            AWS_CONTAINER_CREDENTIALS_FULL_URI=f"{self.server.url}/TASK",
            AWS_CONTAINER_AUTHORIZATION_TOKEN="old",
            AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=self.write("token", "pod")), "TASK")
        self.assertEqual([each.headers["Authorization"] for each in self.server.requests], ["pod"])

    def test_the_instance_is_asked_last_and_only_if_that_is_allowed(self):
        self.assertIn("no AWS credentials", self.refusal())
        self.assertEqual(self.server.requests, [])
        self.variables["AWS_EC2_METADATA_DISABLED"] = "false"
        self.assertEqual(self.signer(), "INSTANCE")
        tokens = [each.headers["x-aws-ec2-metadata-token"] for each in self.server.requests]
        self.assertEqual(tokens, [None, "metadata-token", "metadata-token"])
        self.server.fault = lambda request, reply: Reply(405) if request.method == "PUT" else reply
        self.assertEqual(self.signer(), "INSTANCE")
        self.assertIn("no AWS credentials", self.refusal(AWS_EC2_METADATA_V1_DISABLED="true"))
        self.assertEqual(self.signer(BOTO_CONFIG=self.write("boto", keys("Credentials", "B"))), "B")

    def test_keys_are_renewed_before_they_expire(self):
        self.variables["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = f"{self.server.url}/TASK"
        self.lifetime = 3
        self.bucket.fault = lambda request, reply: request.query and time.sleep(1.6) or reply
        self.ingest("s3://lake/logs")
        self.assertNotEqual(self.bucket.requests[-1].headers["x-amz-security-token"], "session-1")

    def test_keys_that_expire_mid_run_are_replaced_or_the_rest_is_named(self):
        self.variables["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = f"{self.server.url}/TASK"
        files = self.put({**sample_files(), "syslog": SESSION["syslog"]})
        self.bucket.takes = lambda _, token: token != "session-1" or len(self.bucket.requests) < 9
        self.ingest("s3://lake/logs")
        self.assert_same_as_local(files)
        self.assertEqual(len(self.server.requests), 2)

        self.db.unlink()
        self.server.requests.clear()
        self.bucket.takes = lambda *_: not any(each.query for each in self.bucket.requests[:-1])
        self.bucket.requests.clear()
        self.server.fault = lambda _, reply: Reply(403) if self.server.requests[1:] else reply
        self.assert_says(self.ingest("s3://lake/logs", status=3),
                         "cannot read s3://lake/logs/syslog", "container's role")
        self.assertLess(len(self.server.requests), len(files) / 2)


if __name__ == "__main__":
    unittest.main()
