"""A log that was exported, reordered or given prefixes reads as the log itself does."""
import csv
import gzip
import io
import itertools
import json
import random
import re
import subprocess
import time
import unittest

from harness import ROOT, SAMPLES, IngestCase, am_log, command, contents, query, renumbered

SQL = 'select "a,b", \'x;y\'\n\n  from t\twhere n\n> 5 and at = \'\n10:44:02 \' -- {"k": 1}\n and'


def log_of(run):
    """Hive's log and then the AM's, with more lines in the queries and the DAG names."""
    text = ((SAMPLES / run / "hive.log").read_bytes() + am_log(run)).decode()
    text = re.sub(r"(command\(queryId=\S+\): \n?)select", lambda m: m[1] + SQL, text)
    return text.replace("Running DAG: ", "Running DAG: first\n  second\n")


def records_of(log):
    return re.split(r"\n(?=\d{4}-\d\d-\d\d)", log.removesuffix("\n"))


def time_of(record):
    return f"{record[:10]}T{record[11:19]}.{record[20:23]}"


def events_of(log, by_line=False):
    """Pairs of a time and a text."""
    return [(time_of(record), text) for record in records_of(log)
            for text in (record.split("\n") if by_line else [record])]


def newest_first_stable(events):
    return sorted(events, key=lambda event: event[0], reverse=True)


ORDERS = {"oldest first": list, "reversed": lambda events: events[::-1],
          "sorted newest first": newest_first_stable}


def as_csv(events, columns=("_time", "host", "_raw"), header=True, **dialect):
    out = io.StringIO()
    writer = csv.writer(out, **dialect)
    if header:
        writer.writerow(columns)
    for stamp, text in events:
        cells = {"_time": stamp + "+0000", "@timestamp": stamp.replace("T", " "), "when": stamp,
                 "timestamp": re.sub(r"\D", "", stamp), "host": "edge1", "n": "1,5"}
        writer.writerow([cells.get(name, text) for name in columns])
    return out.getvalue()


def as_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def hits(events):
    return [{"_id": "a", "_source": {"@timestamp": stamp, "log": {"level": "x"}, "message": text},
             "fields": {"message": [text]}} for stamp, text in events]


def insights(events):
    return [[{"field": "@timestamp", "value": stamp}, {"value": text, "field": "@message"}]
            for stamp, text in events]


FORMATS = {
    "splunk csv": as_csv,
    "excel csv": lambda e: "\ufeffsep=;\r\nMy search\r\n;;\r\n" + as_csv(
        e, ("_raw", "n", "_time"), delimiter=";") + ";;\r\n\r\n12 rows\r\n",
    "cloudwatch csv": lambda e: as_csv(e, ("timestamp", "message"), lineterminator="\n"),
    "insights tsv": lambda e: as_csv(e, ("@timestamp", "@message", "n"), delimiter="\t"),
    "one column": lambda e: as_csv(e, ("_raw",), quoting=csv.QUOTE_ALL),
    "other names": lambda e: as_csv(e, ("when", "Text", "n"), delimiter=";"),
    "no header": lambda e: as_csv(e, ("when", "Text"), header=False),
    "get-log-events": lambda e: "$ aws logs get-log-events\n" + json.dumps(
        {"events": [{"timestamp": int(re.sub(r"\D", "", s)), "message": t} for s, t in e],
         "nextForwardToken": "f/1"}, indent=4),
    "filter-log-events": lambda e: json.dumps(
        {"events": [{"logStreamName": "i-1", "message": t, "eventId": "1"} for _, t in e]}),
    "only messages": lambda e: json.dumps([text for _, text in e], indent=1),
    "insights": lambda e: json.dumps({"results": insights(e), "status": "Complete"}, indent=2),
    "splunk lines": lambda e: as_lines({"result": {"_raw": t, "_time": s}} for s, t in e),
    "splunk rows": lambda e: json.dumps({"fields": ["_time", "_raw"], "rows": e}, indent=1),
    "elasticsearch": lambda e: json.dumps({"took": 1, "hits": {"hits": hits(e)}}, indent=2),
    "elasticsearch lines": lambda e: as_lines(hits(e)),
    "shipper": lambda e: as_lines({"log": text + "\n", "time": stamp} for stamp, text in e),
    "airflow 3": lambda e: as_lines({"timestamp": stamp, "event": text} for stamp, text in e),
    "shipped twice": lambda e: as_csv([(s, json.dumps({"log": t + "\n"})) for s, t in e]),
    "text": lambda e: "".join(text + "\n" for _, text in e),
}

PREFIXES = {
    "airflow": "[2026-12-25T10:44:{s:02}.118+0000] {{hive.py:276}} INFO - ",
    "airflow ui": "[2026-12-25, 10:44:{s:02} UTC] {{subprocess.py:93}} INFO - ",
    "airflow 1": "[2019-01-05 10:44:{s:02},118] {{base_task_runner.py:101}} INFO - Job 7: Subtask "
                 "load [2019-01-05 10:44:02,117] {{hive_hooks.py:251}} INFO - ",
    "jenkins": "[2026-12-25T10:44:{s:02}.118Z] ",
    "jenkins page": "10:44:{s:02}  ",
    "jenkins elapsed": "00:01:{s:02}.118 ",
    "only a time": "2026-12-25 10:44:{s:02}.118\t",
    "journald": "Dec  5 10:44:{s:02} edge1 hive[4121]: ",
    "journald iso": "2026-12-25T10:44:{s:02}+0000 edge1 hive[4121]: ",
    "rsyslog": "2026-12-25T10:44:{s:02}.123456+01:00 edge1 hive: ",
    "docker": "2026-12-25T10:44:{s:02}.1234567{s}Z ",
    "compose": "hiveserver2-1  | ",
    "kubectl": "[pod/hive-0/server] 2026-12-25T10:44:{s:02}.1Z ",
    "kubernetes": "2026-12-25T10:44:{s:02}.1Z stdout F ",
    "aws logs tail": "2026-12-25T10:44:{s:02}.118000+00:00 i-0abc12/hive ",
    "unknown": "run\tstep {n} 10:44:{s:02}> ",
    "grep -n": "{n}:",
    "grep -Hn": "logs/hive.log:{n}:",
    "grep -H": "logs/hive.log:",
    "grep of airflow": "1.log:{n}:[2026-12-25T10:44:{s:02}.118+0000] {{hive.py:276}} INFO - ",
    "mail": "> ",
}


def prefixed(log, prefix):
    return "".join(prefix.format(n=number, s=number % 60) + line + "\n"
                   for number, line in enumerate(log.removesuffix("\n").split("\n"), 1))


def large_log():
    """Several blocks, of one application after another."""
    log = log_of("failures") + log_of("join")
    return "".join(
        renumbered(log.encode(), day).decode().replace("2026-12-25", f"2026-12-{day}")
        .replace("hive_20261225", f"hive_202612{day}") for day in range(10, 16))


class ExportCase(IngestCase):
    def read(self, text, status=0):
        self.db.unlink(missing_ok=True)
        path = self.folder / "input"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        self.message = self.ingest(path, status=status)
        return contents(self.db)

    def citations(self):
        return query(self.db, "SELECT line FROM checks WHERE line ORDER BY dag_id, vertex, step")

    def expect(self, log):
        self.expected = self.read(log)
        self.assertTrue(self.count("vertices"))
        lines = log.split("\n")
        self.cited = [lines[line - 1][:120] for line, in self.citations()]

    def assert_same(self, text):
        self.assertEqual(self.read(text), self.expected)
        self.assertIn(" 0 rejected", self.message)
        lines = re.split("\r\n|\r|\n", text)
        for (line,), cited in zip(self.citations(), self.cited, strict=True):
            self.assertIn(cited, lines[line - 1])

    def assert_refused(self, text, cause):
        self.assertEqual(self.read(text, status=3), set())
        self.assertIn(cause, self.message)


class Exports(ExportCase):
    def test_each_format_in_each_order(self):
        chance = random.Random(1)
        for run, orders in (("failures", ["reversed"]), ("join", ORDERS)):
            log = log_of(run)
            self.expect(log)
            for name, order in itertools.product(FORMATS, orders):
                by_line = chance.random() < 0.5
                with self.subTest(run=run, format=name, order=order, by_line=by_line):
                    self.assert_same(FORMATS[name](ORDERS[order](events_of(log, by_line))))

    def test_many_equal_times(self):
        log = re.sub(r"(?m)(?<=^.{19}),\d{3}", ",000", log_of("session"))
        self.expect(log)
        for order, by_line in itertools.product(ORDERS, (False, True)):
            with self.subTest(order=order, by_line=by_line):
                self.assert_same(as_csv(ORDERS[order](events_of(log, by_line))))

    def test_large_ones(self):
        log = large_log()
        self.expect(log)
        for name in ("splunk csv", "insights", "text"):
            with self.subTest(name):
                self.assert_same(FORMATS[name](events_of(log, name == "text")[::-1]))
        self.assertEqual(self.read(gzip.compress(as_csv(events_of(log)).encode())), self.expected)

    def test_applications_that_ran_at_once_need_their_streams(self):
        logs = [renumbered(am_log("join"), number).decode() for number in range(3)]
        self.expect("".join(logs))
        events = sorted((stamp, number, f"am-{stream}", text) for stream, log in enumerate(logs)
                        for number, (stamp, text) in enumerate(events_of(log)))
        for order in (events, events[::-1]):
            self.assert_same(as_lines({"logStreamName": e[2], "message": e[3]} for e in order))
        self.assert_refused(as_csv([(e[0], e[3]) for e in events]), "applications that ran at once")

    def test_sessions_that_took_turns_need_no_streams(self):
        dags = re.split(r"(?m)^(?=.*Running DAG: )", am_log("session").decode())[1:4]
        turns = [renumbered(dag.encode(), session).decode() for dag in dags for session in (0, 1)]
        log = "".join(re.sub(r"(?m)^\d{4}(?=-\d\d-\d\d )", str(2030 + number), turn)
                      for number, turn in enumerate(turns))
        self.expect(log)
        self.assertEqual(self.count("dags"), 6)
        for order in ORDERS.values():
            self.assert_same(as_csv(order(events_of(log))))

    def test_docker_splits_long_lines(self):
        log = log_of("join").replace("from t", "from " + "t, " * 12000)
        self.expect(log)
        parts = [(line + "\n")[at:at + 16384] for line in log.splitlines()
                 for at in range(0, len(line) + 1, 16384)]
        self.assert_same(as_lines({"log": part} for part in parts))
        self.assert_same(json.dumps([{"log": part} for part in parts], indent=1))
        self.assert_same("".join("2026-12-25T10:44:02.1Z stdout " + (
            "F " + part if part.endswith("\n") else f"P {part}\n") for part in parts))

    def test_events_in_no_order_are_refused(self):
        events = events_of(log_of("join"))
        random.Random(1).shuffle(events)
        self.assert_refused(as_csv(events), "no order of time")

    def test_a_cut_export_gives_its_whole_events(self):
        events = events_of(log_of("join"))
        at = next(i for i, (_, text) in enumerate(events) if "Number of input splits" in text)
        expected = self.read(FORMATS["text"](events[:at]))
        for name in ("splunk csv", "get-log-events"):
            with self.subTest(name):
                text = FORMATS[name](events)
                cut = text.index("Number of input splits") + 25
                self.assertEqual(self.read(text[:cut], status=3), expected)
                self.assertIn(" is cut", self.message)

    def test_an_export_below_a_log_is_named_and_adds_no_wrong_row(self):
        above = (SAMPLES / "events.log").read_text()
        expected = self.read(above)
        events = events_of(log_of("join"))
        for name in ("splunk csv", "get-log-events"):
            with self.subTest(name):
                self.assertEqual(self.read(above + FORMATS[name](events), status=3), expected)
                self.assertIn("below other text", self.message)
        self.assert_refused(above + FORMATS["text"](events[::-1]), "newest to oldest")

    def test_xml_is_refused(self):
        self.assert_refused("<results>\n" + "".join(
            f"<result>\n<field k='_raw'><v trunc='0'>{text}</v></field>\n</result>\n"
            for _, text in events_of(log_of("join"))), "XML")

    def test_an_event_past_the_limit(self):
        self.assert_refused('_time,_raw\n1,"' + "x" * (20 << 20), "over 8 MiB")

    def test_the_reference_cases(self):
        cases = ROOT.parent / "shared/cases/exports"
        if not cases.exists():
            self.skipTest("needs the reference data in ../shared")
        self.expect((cases / "clean.log").read_text())
        for path in cases.iterdir():
            with self.subTest(path.name):
                self.assert_same(path.read_bytes().decode())


class Prefixes(ExportCase):
    def test_each_prefix(self):
        log = log_of("failures")
        self.expect(log)
        for name, prefix in PREFIXES.items():
            with self.subTest(name):
                self.assert_same(prefixed(log, prefix))
        with self.subTest("journalctl -r"):
            lines = prefixed(log, PREFIXES["journald"]).splitlines(True)
            self.assert_same("".join(reversed(lines)))
        with self.subTest("in an export"):
            lines = prefixed(log, PREFIXES["airflow"]).splitlines()
            self.assert_same(as_csv([("1", line) for line in lines]))

    def test_a_query_stays_whole_where_a_block_ends(self):
        sql = "select 1" + "".join(f"\n  + column_{n}_{'x' * (n * 7 % 211)}" for n in range(300))
        log = "".join(
            f"2026-12-25T10:44:{n:02},000  INFO [main] ql.Driver: Compiling command(queryId=hive_"
            f"202612251044{n:02}_5c8f161a-607b-4b56-b457-fa619c781deb): {sql}\n" for n in range(12))
        for name in ("only a time", "jenkins elapsed", "docker", "unknown"):
            with self.subTest(name):
                self.read(prefixed(log, PREFIXES[name]))
                self.assertEqual(query(self.db, "SELECT sql, count(*) FROM queries GROUP BY 1"),
                                 [(sql, 12)])

    def test_the_json_lines_of_airflow_3(self):
        console = ("OK\nFAILED: SemanticException [Error 10001]: Table not found 'gone'\n"
                   "Query ID = hive_20261225104815_16e42e20-1224-4ec5-9cd1-c3dfbe72101f\n"
                   "OK\nTime taken: 6.865 seconds\n")
        for log, key in itertools.product((log_of("failures"), console), ("event", "message")):
            expected = self.read(log)
            self.assertTrue(self.count("queries"))
            self.assertEqual(expected, self.read("".join(
                json.dumps({"timestamp": "2026-12-25T10:44:02Z", "event": "output", key: line})
                + "\n" for line in log.splitlines())))

    def test_what_stands_behind_each_line_goes_too(self):
        log = log_of("failures").replace("from t", "from t\u00e9 \\n")
        self.expect(log)
        stamp = 1798195000000
        for form in (f"EVENTS\t{stamp}\t{{}}\t{stamp}\n",
                     f"EVENTS\t{stamp}{stamp}\t{stamp}\ti-1\t{{}}\t{stamp}\n",
                     '[2026-12-25, 10:44:02] INFO - {}: chan="stdout": source="task"\n'):
            for by_line in (False, True):
                with self.subTest(form, by_line=by_line):
                    self.assert_same("".join(form.format(e[1]) for e in events_of(log, by_line)))
        as_bytes = "".join(f"{line.encode()!r}\n" for line in log.splitlines(True))
        self.assert_same(prefixed(as_bytes, PREFIXES["airflow"]))

    def test_a_query_keeps_what_only_looks_like_a_prefix(self):
        self.read(log_of("join"))
        self.assertEqual(query(self.db, "SELECT count(*) FROM queries WHERE sql LIKE "
                               "'%> 5 and at = ''%10:44:02 %'"), [(1,)])

    def test_a_journal_entry_of_several_lines(self):
        log = log_of("failures")
        self.expect(log)
        prefix = "Dec 25 10:44:02 edge1 hive[4121]: "
        for further in ("\n" + " " * len(prefix), "#012"):
            self.assert_same("".join(prefix + record.replace("\n", further) + "\n"
                                     for record in records_of(log)))

    def test_other_programs_write_between_a_records_lines(self):
        log = log_of("failures")
        self.expect(log)
        for name, other in (("journald", "Dec  5 10:44:02 edge1 sshd[7]: session opened\n"),
                            ("airflow", "[2026-12-25T10:44:02.1+0000] {job.py:9} INFO - Beat\n")):
            self.assert_same(prefixed(log, PREFIXES[name]).replace("\n", "\n" + other))

    def test_a_record_is_not_cut_where_a_block_ends(self):
        log = large_log().replace("from t", "from t" + ",\n t" * 300)
        self.expect(log)
        for name in ("airflow", "docker", "compose", "grep -Hn"):
            with self.subTest(name):
                self.assert_same(prefixed(log, PREFIXES[name]))


class LineEnds(ExportCase):
    def test_a_cr_alone_at_any_size(self):
        filler = "2026-12-25 10:00:00,000 INFO [main] " + "x" * 200 + "\n"
        for log in (log_of("failures"), filler * 40_000 + log_of("join")):
            self.expect(log)
            self.assert_same(log.replace("\n", "\r"))

    def test_a_pipe_that_pauses_after_any_line(self):
        lines = (SAMPLES / "events.log").read_text().splitlines()
        wrapped = [line[at:at + 80] + "\n" for line in lines for at in range(0, len(line), 80)]
        hive = log_of("join").splitlines(True)
        table = as_csv(events_of(log_of("join"))[::-1]).splitlines(True)
        for parts, cuts in ((wrapped, [1, 2, 3, *range(4, len(wrapped), 4)]), (hive, [6, 7, 9]),
                            (table, [1, 5])):
            expected = self.read("".join(parts))
            paused = {cut: self.enterContext(subprocess.Popen(
                command("ingest", "--db", self.folder / f"{len(parts)}-{cut}.db"), bufsize=0,
                stdin=subprocess.PIPE, stderr=subprocess.PIPE)) for cut in cuts}
            for cut, process in paused.items():
                process.stdin.write("".join(parts[:cut]).encode())
            time.sleep(1.5)
            for cut, process in paused.items():
                with self.subTest(lines=len(parts), cut=cut):
                    message = process.communicate("".join(parts[cut:]).encode())[1]
                    self.assertIn(b" 0 rejected", message)
                    self.assertEqual(contents(self.folder / f"{len(parts)}-{cut}.db"), expected)


if __name__ == "__main__":
    unittest.main()
