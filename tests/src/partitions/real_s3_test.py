"""Discovery on MinIO and SeaweedFS, which check signatures and each list in their own way."""
import json
import pathlib
import tempfile
import unittest

import real_servers
from tables import ORACLE, oracle_objects, partitions, write_tree


def uneven_table():
    """Several pages of keys, with names that the two servers put in different orders."""
    leaves = {f"u/a={a}/b={b}/c={c}/": 1 for a in ["x", "x-2"] for b in ["y", "y-2", "y 3", "y0"]
              for c in ["z", "z-2", "z0"]}
    # The first page ends inside this one, after two parents, so the listing jumps.
    leaves["u/a=x/b=y-2/c=z/"] = 1050
    objects = {f"{leaf}f{i}": b"" for leaf, files in leaves.items() for i in range(files)}
    objects.update({f"runs/d={d}/h={h}/f": b"" for d in range(70) for h in ["ü", "a b"]})
    return objects


class OnServer:
    @classmethod
    def setUpClass(cls):
        cls.folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.enterClassContext(cls.start(cls.folder))

    def discover(self, location, *arguments, **variables):
        return partitions("discover", location, "--endpoint", self.url, *arguments, **variables)

    @unittest.skipUnless(ORACLE.exists(), "needs the reference data in ../shared")
    def test_finds_exactly_sparks_names(self):
        real_servers.upload(self.url, oracle_objects())
        spark = (ORACLE / "spark-show-partitions.txt").read_text()
        for arguments in [[], ["--columns", "region,month:int,tag"]]:
            self.assertEqual(self.discover("s3a://lake/warehouse/events", *arguments).stdout, spark)
        filtered = self.discover("s3://lake/warehouse/events", "--filter", "region=apac")
        self.assertEqual(filtered.stdout, "region=apac/month=7/tag=upper\n")
        for known in ["spark-show-partitions", "beeline-table", "beeline-csv2", "beeline-tsv2"]:
            result = partitions("recover", "s3://lake/warehouse/events", "--endpoint", self.url,
                                "--table", "events", "--known", ORACLE / f"{known}.txt")
            self.assertEqual(result.stdout, "")
            self.assertIn("40 already known, 0 to add, 0 withheld, 0 missing", result.stderr)

    def test_agrees_with_the_same_files_in_a_folder(self):
        real_servers.upload(self.url, uneven_table())
        write_tree(self.folder, uneven_table())
        for table, count in [("u", 24), ("runs", 140)]:
            for arguments in [["--format", "json"], ["--format", "json", "--sizes"]]:
                local = json.loads(partitions("discover", self.folder / table, *arguments).stdout)
                remote = json.loads(self.discover(f"s3://lake/{table}", *arguments).stdout)
                self.assertEqual(len(remote["partitions"]), count)
                self.assertEqual(remote["partitions"], local["partitions"])

    def test_a_refusal_gives_the_servers_code(self):
        for code, result in [
                ("SignatureDoesNotMatch", self.discover("s3://lake/t", AWS_SECRET_ACCESS_KEY="no")),
                ("InvalidAccessKeyId", self.discover("s3://lake/t", AWS_ACCESS_KEY_ID="nobody")),
                ("AccessDenied", self.discover("s3://lake/t", "--no-sign-request")),
                ("NoSuchBucket", self.discover("s3://pond/t"))]:
            self.assertEqual((result.returncode, result.stdout), (3, ""))
            self.assertIn(code, result.stderr)


class Minio(OnServer, unittest.TestCase):
    url = real_servers.MINIO
    start = staticmethod(real_servers.minio)


class SeaweedFs(OnServer, unittest.TestCase):
    url = real_servers.SEAWEEDFS
    start = staticmethod(real_servers.seaweedfs)


if __name__ == "__main__":
    real_servers.installed("s3")
    real_servers.isolate()
    unittest.main()
