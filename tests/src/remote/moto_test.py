"""An assumed role, S3 and Glue as moto implements them, filled and read back by boto3."""
import importlib.util
import sys
import unittest

from real_servers import SKIPPED, isolate
from remote_case import RemoteCase, sample_files


class Moto(RemoteCase):
    def test_logs_and_partitions(self):
        import boto3
        from moto.server import ThreadedMotoServer
        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        self.addCleanup(server.stop)
        url = "http://%s:%d" % server.get_host_and_port()
        s3, glue = (boto3.client(name, "us-east-1", endpoint_url=url, aws_access_key_id="a",
                                 aws_secret_access_key="b") for name in ["s3", "glue"])
        (self.folder / "config").write_text(
            "[profile p]\nrole_arn = arn:aws:iam::123456789012:role/r\nsource_profile = p\n"
            "aws_access_key_id = a\naws_secret_access_key = b\n")
        self.variables.update(AWS_ENDPOINT_URL=url, AWS_CONFIG_FILE=self.folder / "config",
                              AWS_PROFILE="p", AWS_ACCESS_KEY_ID="")
        s3.create_bucket(Bucket="lake")
        files = sample_files()
        for name, content in files.items():
            s3.put_object(Bucket="lake", Key=f"logs/{name}", Body=content)
        self.ingest("s3://lake/logs")
        self.assert_same_as_local(files)

        values = {f"d={number}": str(number) for number in range(110)} | {"d=10%3A30": "10:30"}
        for name in values:
            s3.put_object(Bucket="lake", Key=f"t/{name}/f", Body=b"1")
        glue.create_database(DatabaseInput={"Name": "db"})
        glue.create_table(DatabaseName="db", TableInput={
            "Name": "t", "PartitionKeys": [{"Name": "d", "Type": "string"}],
            "StorageDescriptor": {"Location": "s3://lake/t/", "InputFormat": "text"}})
        glue.create_partition(DatabaseName="db", TableName="t", PartitionInput={
            "Values": ["gone"], "StorageDescriptor": {"Location": "s3://lake/t/d=gone/"}})
        recover = ["partitions", "recover", "--glue", "--table", "db.t", "--apply", "--drop"]
        self.assertIn("111 added, 0 withheld, 1 dropped", self.run_cli(*recover).stderr)
        stored = glue.get_partitions(DatabaseName="db", TableName="t")["Partitions"]
        self.assertEqual({each["Values"][0]: each["StorageDescriptor"] for each in stored}, {
            value: {"Location": f"s3://lake/t/{name}", "InputFormat": "text"}
            for name, value in values.items()})
        self.assertIn("111 already known, 0 added", self.run_cli(*recover).stderr)


if __name__ == "__main__":
    if not importlib.util.find_spec("moto"):
        print("skipped: it needs `pip install 'moto[server]'`")
        sys.exit(SKIPPED)
    isolate()
    unittest.main()
