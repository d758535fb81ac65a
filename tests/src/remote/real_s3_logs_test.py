"""Logs on MinIO."""
import unittest

from real_servers import MINIO, installed, isolate, minio, upload
from remote_case import RemoteCase, large_log, sample_files


class Minio(RemoteCase):
    def test_they_give_the_database_of_their_local_copies(self):
        self.enterContext(minio(self.folder))
        self.variables["AWS_ENDPOINT_URL"] = MINIO
        files = {**sample_files(), "large": large_log()}
        upload(MINIO, {f"logs/{name}": content for name, content in files.items()})
        self.ingest("s3://lake/logs")
        self.assert_same_as_local(files)
        self.assertIn("read 0 inputs", self.ingest("s3://lake/logs/", "s3://lake/logs/large"))

        upload(MINIO, {f"many/application_1798195067847_{number:04}/n": files["session/syslog.gz"]
                       for number in range(1100)})
        self.assertIn("read 1 input ",
                      self.ingest("s3://lake/many", "--id", "application_1798195067847_1050"))


if __name__ == "__main__":
    installed("s3")
    isolate()
    unittest.main()
