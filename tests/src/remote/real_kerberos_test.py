"""Hadoop's NameNode and DataNode, and Hive 4's metastore, behind MIT's KDC.

They run from the lab's jars, in a network of their own.
"""
import contextlib
import os
import pathlib
import shutil
import socket
import subprocess
import sys
import tempfile
import unittest
import urllib.request

from lab.cluster import FS_SHELL
from lab.configuration import HADOOP_LOGGING, JVM_OPTIONS
from lab.daemons import NAMENODE
from lab.install import CACHE, install
from lab.stacks import STACKS
from mock_hadoop import site_xml
from mock_metastore import I32, LIST, MAP, STRING, STRUCT, encode, table
from real_kdc import REALM, kdc, require_kdc
from real_servers import ISOLATED, SKIPPED, isolate, running, wait_until
from remote_case import RemoteCase, large_log, sample_files
from tables import write_tree

STACK = STACKS["hive4"]
HADOOP = [f"{STACK.hadoop.name}/*"]
HIVE = [f"{STACK.hive.name}/*", "hive4-tez/lib/*"]
NO_TICKET = {"KRB5CCNAME": "FILE:/nonexistent"}


def listens(port):
    return lambda: not socket.create_connection(("127.0.0.1", port)).close()


class Secured(RemoteCase):
    @classmethod
    def setUpClass(cls):
        cls.home = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.ticket = cls.enterClassContext(kdc(cls.home, [
            f"{service}/localhost" for service in ["HTTP", "hdfs", "hive"]]))

    def setUp(self):
        super().setUp()
        self.variables.update(self.ticket)
        self.conf = self.folder / "conf"
        for daemon in ["hdfs", "datanode", "static"]:
            (self.conf / "webapps" / daemon).mkdir(parents=True)
        (self.conf / "log4j.properties").write_text(HADOOP_LOGGING)

    def configure(self, name, settings):
        (self.conf / f"{name}-site.xml").write_text(site_xml(settings))

    def java(self, jars, *words):
        class_path = ":".join(str(CACHE / each) for each in [self.conf, *jars])
        return [CACHE / f"jdk-{STACK.jdk}/bin/java", *JVM_OPTIONS.split(), "-Dlab.log.level=INFO",
                f"-Djava.security.krb5.conf={self.ticket['KRB5_CONFIG']}",
                f"-Djava.io.tmpdir={self.folder}", "-cp", class_path, *words]

    def hadoop(self, *words):
        done = subprocess.run(self.java(HADOOP, *words), env={**os.environ, **self.ticket},
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr[-3000:])

    def test_webhdfs(self):
        self.configure("core", {
            "fs.defaultFS": "hdfs://localhost:8020", "hadoop.tmp.dir": self.folder / "tmp",
            "hadoop.security.authentication": "kerberos",
            "hadoop.http.authentication.type": "kerberos",
            "hadoop.http.authentication.kerberos.principal": f"HTTP/localhost@{REALM}",
            "hadoop.http.authentication.kerberos.keytab": self.home / "keytab"})
        self.configure("hdfs", {
            **{f"dfs.{daemon}.{name}": value for daemon in ["namenode", "datanode"]
               for name, value in [("kerberos.principal", f"hdfs/localhost@{REALM}"),
                                   ("keytab.file", self.home / "keytab")]},
            "dfs.web.authentication.kerberos.principal": f"HTTP/localhost@{REALM}",
            "dfs.web.authentication.kerberos.keytab": self.home / "keytab",
            "dfs.block.access.token.enable": "true", "ignore.secure.ports.for.testing": "true",
            "dfs.permissions.enabled": "false", "dfs.replication": 1, "dfs.ls.limit": 3})
        files = {**sample_files(), "large": large_log()}
        names = ["d=10%3A30", "d=a b+c", "d=x;y", "d=é"]
        write_tree(self.folder / "up/logs", files)
        write_tree(self.folder / "up/t", {f"{name}/f": b"1" for name in names})
        self.hadoop(NAMENODE, "-format")
        self.enterContext(running(self.java(HADOOP, NAMENODE), self.folder / "namenode",
                                  listens(8020)))
        self.enterContext(running(
            self.java(HADOOP, "org.apache.hadoop.hdfs.server.datanode.DataNode"),
            self.folder / "datanode", listens(9864)))
        log = self.folder / "namenode/server.log"
        wait_until(lambda: "Processing first storage report" in log.read_text(), "the DataNode",
                   seconds=40)
        self.hadoop(FS_SHELL, "-put", self.folder / "up", "/")

        self.variables["HADOOP_CONF_DIR"] = self.conf
        self.assert_says(self.ingest("hdfs:///up/logs", status=3, **NO_TICKET), "/up/logs", "kinit")
        self.ingest("hdfs:///up/logs")
        self.assert_same_as_local(files)
        self.assertIn("read 0 inputs", self.ingest("hdfs:///up/logs"))
        found = self.run_cli("partitions", "discover", "webhdfs://localhost:9870/up/t").stdout
        self.assertEqual(found.splitlines(), names)
        self.assertEqual([log.read_text().count(words) for words in
                          ["Creating password for identifier", "Token cancellation requested"]],
                         [2, 2])

    @contextlib.contextmanager
    def metastore(self, settings):
        self.configure("hive", {
            "javax.jdo.option.ConnectionURL": f"jdbc:derby:{self.folder}/metastore_db",
            "hive.metastore.schema.verification": "false",
            "metastore.metadata.transformer.class": " ",
            "hive.metastore.warehouse.dir": f"file:{self.folder}/warehouse", **settings})
        with running(self.java(HIVE, "org.apache.hadoop.hive.metastore.HiveMetaStore"),
                     self.folder / "metastore", listens(9083)):
            yield

    def create_table(self):
        described = table(f"file:{self.folder}/t", ["d"], {
            1: (LIST, (STRUCT, [{1: (STRING, "c"), 2: (STRING, "int")}])),
            7: (STRUCT, {3: (MAP, (STRING, STRING, []))})})
        described |= {2: (STRING, "default"), 12: (STRING, "EXTERNAL_TABLE"),
                      9: (MAP, (STRING, STRING, [("EXTERNAL", "TRUE")]))}
        call = (bytes([0x80, 1, 0, 1]) + encode(STRING, "create_table") + encode(I32, 1)
                + encode(STRUCT, {1: (STRUCT, described)}))
        request = urllib.request.Request("http://localhost:9083/metastore", call, {
            "Content-Type": "application/x-thrift", "x-actor-username": "hive"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            self.assertTrue((answer := reply.read()).endswith(b"\0\0\0\1\0"), answer)

    def recover(self, uri, first, *arguments, **options):
        write_tree(self.folder / "t", {f"d={first + number}/": b"" for number in range(150)})
        return self.run_cli("partitions", "recover", "--metastore", uri, "--table", "t", "--apply",
                            *arguments, **options).stderr

    def test_the_metastore_over_http_and_with_sasl(self):
        shutil.copytree(CACHE / "hive4-metastore/metastore_db", self.folder / "metastore_db")
        with self.metastore({"metastore.server.thrift.transport.mode": "http"}):
            self.create_table()
            self.assertIn("0 already known, 150 added", self.recover("http://localhost:9083", 0))
        uri = "thrift://localhost:9083"
        for known, protection in [(150, "authentication"), (300, "privacy")]:
            self.configure("core", {
                "hadoop.security.authentication": "kerberos", "hadoop.rpc.protection": protection,
                "hadoop.proxyuser.hive.hosts": "*", "hadoop.proxyuser.hive.users": "*"})
            with self.subTest(protection), self.metastore({
                    "hive.metastore.sasl.enabled": "true",
                    "hive.metastore.kerberos.principal": f"hive/localhost@{REALM}",
                    "hive.metastore.kerberos.keytab.file": self.home / "keytab"}):
                self.assertIn(f"{known} already known, 150 added", self.recover(uri, known))
                self.assertIn("0 added",
                              self.recover(uri, known, "--principal", f"hive/_HOST@{REALM}"))
                self.assertIn("kinit", self.recover(uri, known, status=3, **NO_TICKET))
                self.assertIn("--principal",
                              self.recover(uri, known, "--principal", "hdfs/_HOST", status=3))


if __name__ == "__main__":
    if not os.environ.get("TEZLENS_NEED_LAB"):
        print("skipped: it downloads and starts Hadoop and Hive; set TEZLENS_NEED_LAB=1 to run it")
        sys.exit(SKIPPED)
    require_kdc()
    if not os.environ.get(ISOLATED):
        install("hive4")
    isolate()
    unittest.main()
