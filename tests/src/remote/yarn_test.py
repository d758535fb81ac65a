"""An id alone, and --yarn, against mocks of YARN and WebHDFS."""
import dataclasses
import gzip
import time
import unittest

from harness import SAMPLES, query, renumbered
from mock_hadoop import MockHdfs, MockYarn, site_xml
from mock_server import MockServer, Reply
from remote_case import APPLICATION, DAY, SESSION, RemoteCase

DAGS = [f"dag_1798195067847_0009_{number}" for number in range(1, 6)]
WHOLE = b"".join(SESSION.values())
RUNNING = {"state": "RUNNING", "logAggregationStatus": "NOT_START", "finishedTime": 0}


class Yarn(RemoteCase):
    def setUp(self):
        super().setUp()
        self.hdfs = self.enterContext(MockHdfs())
        self.yarn = self.enterContext(MockYarn({
            "fs.defaultFS": "hdfs://lake", "dfs.namenode.http-address.lake": self.hdfs.address,
            "yarn.nodemanager.remote-app-log-dir": "/app-logs"}))

    def aggregate(self, application, folder="hive/bucket-logs-tfile/0009", content=WHOLE, age=0):
        self.hdfs.put(f"/app-logs/{folder}/{application}/127.0.0.1_8041", content,
                      time.time() - age * DAY)

    def test_an_id_needs_only_the_settings_of_an_edge_node(self):
        standby = self.enterContext(MockServer(lambda _: Reply(200, "This is standby RM.")))
        (self.folder / "yarn-site.xml").write_text(site_xml({
            **self.yarn.settings, "yarn.resourcemanager.ha.rm-ids": "a,b",
            "yarn.resourcemanager.webapp.address.a": standby.address,
            "yarn.resourcemanager.webapp.address.b": self.yarn.address}))
        self.assertIn("--yarn URL", self.run_cli("explain", APPLICATION, status=3).stderr)
        self.variables["HADOOP_CONF_DIR"] = self.folder
        self.yarn.know(APPLICATION)
        self.aggregate(APPLICATION)
        self.assertEqual(self.dags(APPLICATION), DAGS)
        self.assertEqual(self.dags(DAGS[1]), [DAGS[1]])
        listed = self.run_cli("list", DAGS[1]).stdout
        self.assertEqual([dag for dag in DAGS if dag in listed], [DAGS[1]])
        self.run_cli("explain", *DAGS[:2], status=2)

    def test_two_ids_are_compared_and_no_server_is_shared(self):
        self.yarn.know(APPLICATION)
        self.aggregate(APPLICATION)
        compared = self.run_cli("diff", *DAGS[:2], "--yarn", self.yarn.url).stdout
        self.assertEqual([dag for dag in DAGS if dag in compared], DAGS[:2])
        for form in ["text", "json"]:
            shared = self.run_cli("explain", DAGS[0], "--yarn", self.yarn.url, "--share",
                                  "--counts", "--format", form).stdout
            self.assertNotRegex(shared, r"127\.0\.0\.1|lake|app-logs")

    def test_a_servers_settings_do_not_see_this_machines_variables(self):
        self.yarn.settings["yarn.nodemanager.remote-app-log-dir"] = "/app-logs${env.OWN}"
        self.aggregate(APPLICATION)
        self.assertEqual(self.dags(APPLICATION, "--yarn", self.yarn.url, OWN="/private"), DAGS)

    def test_a_standby_is_followed(self):
        standby = self.enterContext(MockServer(lambda request: (
            self.yarn.answer(request) if request.path == "/conf"
            else Reply(307, headers={"Location": self.yarn.url + request.target}))))
        self.yarn.know(APPLICATION)
        self.aggregate(APPLICATION)
        self.assertEqual(self.dags("--yarn", standby.url, "--id", DAGS[0]), [DAGS[0]])

    def test_a_forgotten_application_is_found_in_every_layout(self):
        for folder in ["logs", "logs-tfile", "logs-ifile", "bucket-logs-ifile/0009"]:
            self.hdfs.root.clear()
            self.aggregate(APPLICATION, f"bo/{folder}")
            self.assertEqual(self.dags(APPLICATION, "--yarn", self.yarn.address), DAGS)

    def test_a_running_application_is_read_from_its_node(self):
        self.yarn.know(APPLICATION, **RUNNING)
        self.yarn.logs[APPLICATION] = dict(SESSION)
        cuts = {}
        self.yarn.fault = lambda request, reply: dataclasses.replace(
            reply, cut=next(cuts.setdefault(request.path, iter([20, 9000])), None)
            if "/logs/" in request.path else None)
        self.ingest(APPLICATION, "--yarn", self.yarn.url)
        self.assert_same_as_local(SESSION)
        self.assertEqual(query(self.db, "SELECT sum(bytes) FROM sources"), [(len(WHOLE),)])
        self.assertIn("6 files unchanged", self.ingest(APPLICATION, "--yarn", self.yarn.url))

    def test_a_running_dag_shows_what_it_waits_for(self):
        (saved,) = (SAMPLES / "hive4/two-sessions/yarn-logs").glob("*12.txt.gz")
        application, log = saved.name.partition(".")[0], gzip.decompress(saved.read_bytes())
        start = log.index(b"LogContents:\n", log.index(b"LogType:syslog_dag_"))
        log = log[log.index(b"\n", start) + 1:]
        cut = log.rindex(b"\n", 0, log.index(b"[Event:TASK_ATTEMPT_FINISHED]")) + 1
        self.yarn.know(application, **RUNNING)
        self.yarn.logs[application] = {"syslog": log[:cut]}
        self.assertRegex(self.run_cli("explain", application, "--yarn", self.yarn.url).stdout,
                         r"0 of \d+ tasks? done, [1-9]\d* running, \d+ waiting for a container")

    def test_all_tez_applications_are_taken(self):
        ids = [f"application_{1700000000000 + number}_0009" for number in range(6)]
        known, forgotten, running, old, _, lost = ids
        for number, application in enumerate(ids[:5]):
            if application != running:
                self.aggregate(application, content=renumbered(WHOLE, number),
                               age=3 * (application == old))
        self.yarn.know(known)
        self.yarn.know(running, **RUNNING)
        self.yarn.know(ids[4], applicationType="SPARK")
        self.yarn.know(lost, logAggregationStatus="TIME_OUT")
        self.yarn.logs[running] = {"syslog": renumbered(WHOLE, 2)}
        self.assertIn(f"skipped {lost}", self.ingest("--yarn", self.yarn.url, "--since", "1d"))
        self.assertEqual(query(self.db, "SELECT DISTINCT application_id FROM dags ORDER BY 1"),
                         [(known,), (forgotten,), (running,)])

    def test_logs_that_are_not_there_are_explained(self):
        for fields, word in [(None, "does not know it"),
                             ({**RUNNING, "state": "ACCEPTED"}, "queue"),
                             ({"logAggregationStatus": "DISABLED"}, "aggregation is off"),
                             ({"logAggregationStatus": "RUNNING"}, "hdfs://lake/app-logs/hive")]:
            if fields:
                self.yarn.know(APPLICATION, **fields)
            told = self.run_cli("explain", APPLICATION, "--yarn", self.yarn.url, status=3).stderr
            self.assert_says(told, f"found no logs of {APPLICATION}", word)


if __name__ == "__main__":
    unittest.main()
