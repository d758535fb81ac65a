"""What was not read is counted, named and exits 3."""
import itertools
import json
import shutil
import socket
import subprocess
import time
import unittest
import zipfile

from harness import ROOT, SAMPLES, UNPRIVILEGED, IngestCase, command, contents, query

BINARY = bytes(range(256)) * 20


class Unread(IngestCase):
    def setUp(self):
        super().setUp()
        self.logs = shutil.copytree(SAMPLES / "join", self.folder / "logs")

    def totals(self, status, **options):
        result = self.run_cli("ingest", "--db", self.db, "--format", "json", self.logs,
                              status=status, **options)
        self.assertEqual(contents(self.db), self.clean(SAMPLES / "join"))
        return json.loads(result.stdout), result.stderr

    def test_unreadable_files_and_folders(self):
        if UNPRIVILEGED and not (shutil.which("setpriv") and subprocess.run(
                [*UNPRIVILEGED, "true"], capture_output=True).returncode == 0):
            self.skipTest("root can read everything")
        (self.logs / "secret").write_text("text")
        (self.logs / "secret").chmod(0)
        (self.logs / "closed").mkdir(0)
        totals, message = self.totals(3, prefix=UNPRIVILEGED)
        self.assertEqual(totals["damaged"], 2)
        for name in ("secret", "closed"):
            self.assertIn(f"cannot read {self.logs / name}\n", message)

    def test_logs_that_cannot_be_reached_or_decoded(self):
        (self.logs / "broken").symlink_to("nowhere")
        files = {"a": b"\x04\x22\x4d\x18" + BINARY, "hive.log.1": BINARY, "am.snappy": BINARY}
        for name, content in files.items():
            (self.logs / name).write_bytes(content)
        totals, message = self.totals(3)
        self.assertEqual(totals["damaged"], 4)
        for name in ("broken", *files):
            self.assertIn(f"cannot read {self.logs / name}\n", message)

    def test_what_holds_no_log_is_named_and_is_no_damage(self):
        (self.logs / "loop").symlink_to(".")
        with socket.socket(socket.AF_UNIX) as server:
            server.bind(str(self.logs / "socket"))
        with zipfile.ZipFile(self.logs / "hive.jar", "w") as jar:
            jar.writestr("org/Log.class", BINARY)
        for name in ("chart.png", ".hive.log.crc", "._hive.log"):
            (self.logs / name).write_bytes(BINARY)
        self.db = self.logs / "runs.db"
        totals, message = self.totals(0)
        self.assertEqual((totals["damaged"], totals["skipped"]), (0, 6))
        for name in ("loop", "socket", "hive.jar", "chart.png", ".hive.log.crc"):
            self.assertIn(str(self.logs / name), message)
        self.run_cli("explain", self.logs)

    def test_every_command_exits_3(self):
        (self.logs / "broken").symlink_to("nowhere")
        for arguments in (["explain"], ["list"], ["doctor"], ["audit"], ["diff", self.logs],
                          ["report", "-o", self.folder / "report.html"],
                          ["whatif", "--headroom-mb", "4096"]):
            with self.subTest(arguments[0]):
                self.assertIn("broken", self.run_cli(*arguments, self.logs, status=3).stderr)

    def test_finding_no_dag_in_part_of_the_logs_is_not_nothing_found(self):
        for log in self.logs.iterdir():
            log.unlink()
        (self.logs / "hive.log").write_bytes(
            b"".join((SAMPLES / "join/hive.log").read_bytes().splitlines(True)[:3]))
        self.run_cli("whatif", "--headroom-mb", "4096", self.logs, status=4)
        (self.logs / "syslog").symlink_to("nowhere")
        self.run_cli("whatif", "--headroom-mb", "4096", self.logs, status=3)

    def test_following_what_never_becomes_readable(self):
        (self.logs / "broken").symlink_to("nowhere")
        process = self.start("--follow", "--format", "json", self.logs, self.folder / "absent",
                             stdout=subprocess.PIPE)
        self.eventually(self.count)
        process.terminate()
        out, message = process.communicate(timeout=60)
        self.assertEqual((process.returncode, json.loads(out)["damaged"]), (3, 2))
        self.assertIn(b"never appeared", message)


def reply(tasks=3, padding=0):
    return {"entities": [{
        "events": [], "entitytype": "TEZ_VERTEX_ID", "entity": "vertex_1700000000000_0042_1_01",
        "padding": ["x" * 100] * padding,
        "otherinfo": {"vertexName": "Reducer 2", "numTasks": tasks, "status": "SUCCEEDED"}}]}


class TimelineReplyInALog(IngestCase):
    lines = (SAMPLES / "events.log").read_text().splitlines(True)
    counts = "SELECT vertex, tasks FROM vertices ORDER BY 1"
    both = [("Map 1", 890), ("Reducer 2", 3)]

    def read(self, text, status=0):
        self.db.unlink(missing_ok=True)
        (self.folder / "ticket").write_text(text)
        return self.ingest(self.folder / "ticket", status=status)

    def test_below_or_between_lines_in_any_form_and_size(self):
        filler = self.lines[-2] * 2000
        forms = [json.dumps(reply()), json.dumps(reply(), separators=",:"),
                 json.dumps(reply(), indent=2), json.dumps(reply()["entities"], indent=1),
                 json.dumps(reply()["entities"][0]), json.dumps(reply(padding=50_000), indent=1),
                 "$ curl timeline:8188\n" + json.dumps(reply(), indent=2, separators=(",", " : "))]
        for number, form in enumerate(forms):
            for at, before in ((3, ""), (len(self.lines), ""), (len(self.lines), filler)):
                with self.subTest(form=number, at=at, large=bool(before)):
                    self.read("".join([*self.lines[:at], before, form, "\n", *self.lines[at:]]))
                    self.assertEqual(query(self.db, self.counts), self.both)
                    self.assertEqual(query(self.db, "SELECT line FROM checks WHERE step = 'slots'"),
                                     [(9 + (form.count("\n") + 1) * (at == 3),)])
                    self.assertNotIn("entit", query(self.db, "SELECT name FROM dags")[0][0])

    def test_a_cut_one_is_damage_and_the_log_below_it_is_read(self):
        text = "".join([*self.lines[:4], json.dumps(reply())[:-30], "\n", *self.lines[4:]])
        self.assertIn("JSON is truncated", self.read(text, status=3))
        self.assertEqual(query(self.db, self.counts), [("Map 1", 890)])

    def test_a_pipe_that_pauses_inside_it(self):
        text = ("".join(self.lines) + json.dumps(reply(), indent=1)).encode()
        for cut in (text.index(b'"events"'), text.index(b'"otherinfo"')):
            self.db.unlink(missing_ok=True)
            process = subprocess.Popen(command("ingest", "--db", self.db), stdin=subprocess.PIPE,
                                       stderr=subprocess.PIPE, bufsize=0)
            process.stdin.write(text[:cut])
            time.sleep(0.8)
            process.communicate(text[cut:])
            self.assertEqual(process.returncode, 0)
            self.assertEqual(query(self.db, self.counts), self.both)


class UnfinishedHistory(IngestCase):
    whole, line = (json.dumps({
        "entity": f"vertex_1700000000000_0042_1_0{number}", "entitytype": "TEZ_VERTEX_ID",
        "events": [{"ts": 7, "eventtype": "VERTEX_INITIALIZED"}],
        "otherinfo": {"vertexName": f"Map {number}", "numTasks": 890}}, separators=",:") + "\x01\n"
        for number in (1, 2))
    cut = line[:-5]
    mark = "End of LogType:history.txt.appattempt_1700000000000_0042_000001\n"

    def read(self, text):
        self.db.unlink(missing_ok=True)
        (self.folder / "log").write_text(text)
        message = self.ingest(self.folder / "log")
        self.assertEqual(query(self.db, "SELECT vertex, tasks FROM vertices"), [("Map 1", 890)])
        return message

    def assert_unfinished(self, message, line):
        self.assertIn(f":{line}: the history stops inside this line", message)
        self.assertIn(" 0 rejected", message)
        self.assertNotIn("edited", message)

    def test_the_last_line_of_a_file_is_where_its_writer_stopped(self):
        for lines, after in itertools.product(
                (1, 500), ("", self.mark, "\n" + self.mark, "\r\n" + self.mark + self.whole)):
            with self.subTest(lines=lines, after=after):
                self.assert_unfinished(self.read(self.whole * lines + self.cut + after), lines + 1)
        self.assertIn("history stops", self.run_cli("doctor", self.folder / "log").stdout)

    def test_wherever_a_block_ends(self):
        end = self.whole + self.cut + "\n" + self.mark
        for past in (-5, 0, 5, len(self.mark) - 5, len(self.mark) + 5):
            with self.subTest(past=past):
                filler = "x" * ((1 << 20) - len(end) + past - 1) + "\n"
                self.assert_unfinished(self.read(filler + end + self.whole), 3)

    def test_any_other_damaged_line_is_rejected(self):
        for after in ("\n", "\n" + self.whole, "\n\n" + self.mark, "\x01", "\x01\n" + self.mark):
            with self.subTest(after=after):
                message = self.read(self.whole + self.cut + after)
                self.assertIn(":2: cannot parse", message)
                self.assertNotIn("history stops", message)

    def test_the_recording_of_a_killed_am(self):
        recording = ROOT.parent / "shared/oracle/cluster/hive3-am-killed"
        if not recording.exists():
            self.skipTest("needs the reference data in ../shared")
        self.assert_unfinished(self.run_cli("ingest", "--db", self.db, recording).stderr, 9836)
        self.assertNotIn("edited", self.run_cli("explain", recording).stderr)


if __name__ == "__main__":
    unittest.main()
