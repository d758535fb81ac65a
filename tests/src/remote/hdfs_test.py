"""Logs and partitions on HDFS, against a mock of WebHDFS."""
import dataclasses
import random
import time
import unittest

from mock_hadoop import MockHdfs, exception, site_xml
from mock_metastore import MockMetastore, table
from mock_s3 import make_certificate
from mock_server import MockServer, Reply, broken
from remote_case import APPLICATION, DAY, SESSION, RemoteCase, large_log, sample_files


class HdfsCase(RemoteCase):
    def setUp(self):
        super().setUp()
        self.hdfs = self.enterContext(MockHdfs())
        self.url = f"webhdfs://{self.hdfs.address}"

    def put(self, files, folder="/logs", modified=None):
        for name, content in files.items():
            self.hdfs.put(f"{folder}/{name}", content, modified)
        return files

    def configure(self, settings):
        (self.folder / "hdfs-site.xml").write_text(site_xml(settings))
        self.variables["HADOOP_CONF_DIR"] = self.folder


class Logs(HdfsCase):
    def test_a_folder_gives_the_database_of_its_local_copy(self):
        files = self.put({**sample_files(), "large": large_log(), "é": b"", "zz": b""})
        self.hdfs.page = 2
        self.ingest(f"{self.url}/logs/", HADOOP_USER_NAME="ada")
        self.assert_same_as_local(files)
        self.assertEqual({request.query["user.name"] for request in self.hdfs.requests}, {"ada"})

    def test_passing_faults_change_nothing(self):
        files = self.put({**sample_files(), "large": large_log()}, modified=1)
        chances = {}
        self.hdfs.fault = self.hdfs.data_node.fault = lambda request, reply: broken(
            chances.setdefault((request.path, reply.status), random.Random(request.path)), reply)
        self.ingest(f"{self.url}/logs")
        self.assert_same_as_local(files)

    def test_a_name_service_leads_to_the_active_name_node(self):
        standby = self.enterContext(MockServer(lambda _: exception(403, "StandbyException")))
        self.configure({"fs.defaultFS": "hdfs://lake", "dfs.ha.namenodes.lake": "a, b",
                        "dfs.namenode.http-address.lake.a": standby.address,
                        "dfs.namenode.http-address.lake.b": "${second}",
                        "second": self.hdfs.address})
        files = self.put(SESSION)
        self.ingest("hdfs://lake/logs")
        self.assertIn("6 files unchanged", self.ingest("hdfs:///logs"))
        self.assertEqual(len(standby.requests), 2)
        self.assert_same_as_local(files)

    def test_the_rpc_port_is_never_taken_for_the_web_port(self):
        self.put(SESSION)
        self.assertIn("HADOOP_CONF_DIR", self.ingest(f"hdfs://{self.hdfs.address}/logs", status=2))
        self.assertEqual(self.hdfs.requests, [])
        self.configure({"fs.defaultFS": f"hdfs://{self.hdfs.address}",
                        "dfs.namenode.http-address": f"0.0.0.0:{self.hdfs.server_port}"})
        self.assertEqual(len(self.dags("hdfs://127.0.0.1/logs")), 5)

    def test_an_old_name_node_lists_a_folder_whole(self):
        self.put(SESSION)
        self.hdfs.fault = lambda request, reply: (
            exception(400, "IllegalArgumentException") if "BATCH" in request.query["op"] else reply)
        self.assertEqual(len(self.dags(f"{self.url}/logs")), 5)

    def test_an_open_file_is_read_again_when_it_has_grown_unlisted(self):
        whole = b"".join(SESSION.values())
        self.put({"other": SESSION["syslog"]})
        file = self.hdfs.put("/logs/open", SESSION["syslog"])
        self.ingest(f"{self.url}/logs")
        self.hdfs.fetched()
        file[0] = whole
        self.hdfs.data_node.fault = lambda request, reply: dataclasses.replace(
            reply, cut=len(whole) // 2 if request.query["offset"] == "0" else None)
        self.ingest(f"{self.url}/logs")
        self.assertEqual(self.hdfs.fetched(), {"/logs/open"})
        self.assertIn("2 files unchanged", self.ingest(f"{self.url}/logs"))
        self.assert_same_as_local({"open": whole})

    def test_two_files_of_one_name_are_not_joined(self):
        self.put(SESSION, modified=1)

        def replace(request, reply):
            self.put(SESSION)
            return dataclasses.replace(reply, cut=100)

        self.hdfs.data_node.fault = replace
        self.assertIn("replaced", self.ingest(f"{self.url}/logs/syslog", status=3))

    def test_a_file_that_ends_before_what_was_read_of_it_is_not_taken_for_whole(self):
        self.put(SESSION)
        longer = SESSION["syslog"] * 2
        breaks = Reply(200, b"%x\r\n%s\r\n" % (len(longer), longer),
                       {"Transfer-Encoding": "chunked"}, has_length=False)
        self.hdfs.data_node.fault = lambda request, reply: (
            breaks if request.query["offset"] == "0" else reply)
        self.assertIn("replaced", self.ingest(f"{self.url}/logs/syslog", status=3))

    def test_a_data_node_that_fails_is_passed_over(self):
        self.put(SESSION)
        self.hdfs.data_node.fault = lambda request, reply: (
            reply if request.query.get("excludedatanodes") == "127.0.0.1" else Reply(500))
        self.assertEqual(len(self.dags(f"{self.url}/logs")), 5)

    def test_an_id_is_found_among_many_and_beside_closed_folders(self):
        for number in range(1, 10000):
            self.hdfs.put(f"/logs/hive/bucket-logs-tfile/{number:04}/x", b"")
            self.hdfs.put(f"/logs/hive/logs/application_1798195067847_{number:04}/x", b"")
        own = "/logs/hive/bucket-logs-tfile/7009/application_1798195067847_7009"
        self.put({"n_1": SESSION["syslog"]}, own)
        self.put({"logs/x": b""}, "/logs/ada")
        self.hdfs.closed.add("/logs/ada")
        self.ingest(f"{self.url}/logs", "--id", "application_1798195067847_7009")
        self.assertLess(len(self.hdfs.requests), 20)
        self.assertIn(f"{own}/n_1", self.hdfs.fetched())
        self.assert_says(self.ingest(f"{self.url}/logs", "--id", "application_1700000000000_0000",
                                     status=3), "/logs/ada/", "HADOOP_USER_NAME")

    def test_since_leaves_out_old_applications(self):
        self.put({"n_1": SESSION["syslog"]}, f"/logs/{APPLICATION}")
        self.put({"n_1": b"old"}, "/logs/application_1798195067847_0001", time.time() - 2 * DAY)
        self.ingest(f"{self.url}/logs", "--since", "1d")
        self.assertEqual(self.hdfs.fetched(), {f"/logs/{APPLICATION}/n_1"})

    def test_what_is_not_read_is_named(self):
        self.put({**SESSION, "closed/x": b""})
        self.hdfs.closed.add("/logs/closed")
        self.assert_says(self.ingest(f"{self.url}/logs", status=3), "/logs/closed/", "denied")
        self.assertIn("no such file", self.ingest(f"{self.url}/none", status=3))
        self.assertNotIn("hunter2", self.ingest(f"{self.url}/logs?delegation=hunter2", status=2))

    def test_https_is_not_left_for_http(self):
        pem = make_certificate(self.folder / "server.pem")
        secure = self.enterContext(MockHdfs(certificate=pem))
        secure.put("/syslog", SESSION["syslog"])
        self.assertIn("redirects from HTTPS", self.ingest(
            f"swebhdfs://{secure.address}/syslog", "--ca-bundle", pem, status=3))
        self.assertEqual(secure.data_node.requests, [])


class Partitions(HdfsCase):
    NAMES = [f"y={year}/m={month}" for year in (1, 2) for month in ("10%3A30", "a b+c", "x")]

    def setUp(self):
        super().setUp()
        self.put({f"{name}/f": b"1234" for name in self.NAMES}, "/t")
        self.hdfs.page = 2

    def test_they_are_listed_page_by_page(self):
        found = self.run_cli("partitions", "discover", f"{self.url}/t", "--sizes").stdout
        self.assertEqual([line.split("\t")[:3] for line in found.splitlines()],
                         [[name, "1", "4"] for name in self.NAMES])
        self.run_cli("partitions", "discover", f"{self.url}/none", status=3)

    def test_they_are_registered_at_the_tables_own_location(self):
        metastore = self.enterContext(MockMetastore(table("hdfs://lake/t", ["y", "m:string"])))
        recover = ["partitions", "recover", "--table", "db.t"]
        self.run_cli(*recover, f"{self.url}/t", "--known", "/dev/null", status=2)
        self.run_cli(*recover, f"{self.url}/t", "--metastore", metastore.url, "--apply")
        self.assertEqual(metastore.locations,
                         {name: f"hdfs://lake/t/{name}" for name in self.NAMES})
        self.configure({"dfs.namenode.http-address.lake": self.hdfs.address})
        del self.hdfs.root["t"]["y=1"]
        self.run_cli(*recover, "--metastore", metastore.url, "--apply", "--drop")
        self.assertEqual(metastore.names, self.NAMES[3:])


if __name__ == "__main__":
    unittest.main()
