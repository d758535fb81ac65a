"""Whose keys sign a request, as a loopback mock sees them."""
import pathlib
import re
import tempfile
import unittest

from mock_s3 import MockS3, page_xml
from s3_signing import SECRET
from tables import partitions


def keys(section, key_id, more=""):
    return f"[{section}]\naws_access_key_id = {key_id}\naws_secret_access_key = {SECRET}\n{more}\n"


class Profiles(unittest.TestCase):
    def setUp(self):
        self.home = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.home / ".aws").mkdir()
        self.mock = self.enterContext(MockS3([]))
        self.mock.fault = lambda *_: (200, page_xml())

    def signer(self, credentials, config, *arguments, **variables):
        """The key id and the token that were sent, or the error if nothing was."""
        (self.home / ".aws/credentials").write_text(credentials)
        (self.home / ".aws/config").write_text(config)
        self.mock.requests.clear()
        result = partitions("discover", "s3://lake/t", "--endpoint", self.mock.url, *arguments, **{
            "HOME": self.home, "AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "",
            "AWS_ENDPOINT_URL": self.mock.url, **variables})
        if not self.mock.requests:
            self.assertNotEqual(result.returncode, 0)
            return result.stderr
        headers = self.mock.requests[0][1]
        key_id = re.search(r"Credential=(\w+)", headers["Authorization"])[1]
        return key_id, headers["x-amz-security-token"]

    def test_a_secret_alone_and_a_folder_for_a_file_are_passed_over(self):
        self.assertEqual(self.signer(keys("default", "OWN"), "", AWS_SECRET_ACCESS_KEY="alone",
                                     AWS_CONFIG_FILE=self.home), ("OWN", None))

    def test_a_process_comes_between_the_two_files(self):
        config = keys("default", "OLD", "credential_process = /nonexistent")
        self.assertIn("credential_process", self.signer("", config))
        self.assertEqual(self.signer(keys("default", "NEW"), config), ("NEW", None))

    def test_exported_keys_and_a_named_profile_come_first(self):
        self.assertEqual(self.signer("", "[default]\nrole_arn = r\n", AWS_ACCESS_KEY_ID="ROLE",
                                     AWS_SECRET_ACCESS_KEY=SECRET, AWS_SESSION_TOKEN="T"),
                         ("ROLE", "T"))
        self.assertEqual(self.signer(keys("p", "P"), "", "--profile", "p",
                                     AWS_WEB_IDENTITY_TOKEN_FILE="f"), ("P", None))

    def test_keys_and_token_come_from_one_file(self):
        config = keys("default", "OLD", "aws_session_token = STALE")
        self.assertEqual(self.signer(keys("default", "NEW"), config), ("NEW", None))
        self.assertEqual(self.signer("[default]\naws_session_token = X\n", config),
                         ("OLD", "STALE"))
        self.assertIn("no AWS credentials",
                      self.signer("[default]\naws_access_key_id = HALF\n", config))

    def test_aws_default_profile_names_a_profile(self):
        credentials = keys("default", "D") + keys("prod", "P") + keys("test", "T")
        self.assertEqual(self.signer(credentials, "", AWS_DEFAULT_PROFILE="prod"), ("P", None))
        self.assertEqual(self.signer(credentials, "", AWS_DEFAULT_PROFILE="prod",
                                     AWS_PROFILE="test"), ("T", None))

    def test_a_path_is_expanded(self):
        (self.home / "other").write_text(keys("default", "OTHER"))
        for path in ["~/other", "$HOME/other", "${HOME}/other"]:
            self.assertEqual(self.signer("", keys("default", "CONFIG"),
                                         AWS_SHARED_CREDENTIALS_FILE=path), ("OTHER", None))

    def test_each_file_names_a_profile_in_its_own_way(self):
        self.assertEqual(self.signer(keys("prod", "REAL") + keys("profile prod", "WRONG"), "",
                                     AWS_PROFILE="prod"), ("REAL", None))
        self.assertEqual(self.signer("", keys("profile prod", "REAL") + keys("prod", "WRONG"),
                                     AWS_PROFILE="prod"), ("REAL", None))
        self.assertEqual(self.signer("", keys("profile 'my prod'", "REAL"), AWS_PROFILE="my prod"),
                         ("REAL", None))


if __name__ == "__main__":
    unittest.main()
