"""A folder with the files, programs and servers that the manual's commands take for granted."""
import contextlib
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from mock_bucket import MockBucket
from mock_glue import MockGlue
from mock_hadoop import MockHdfs, MockYarn, site_xml
from mock_metastore import MockMetastore, table
from mock_s3 import MockS3
from tables import ROOT, VARIABLES, binary, write_tree

SAMPLES = ROOT / "samples"
APPLICATION = "application_1700000000000_0042"
TABLE = "s3://lake/warehouse/events"
PROGRAMS = {
    # `--follow` runs until it gets a signal, on which it exits with 0.
    "tezlens": '[[ $* != *--follow* ]] || exec timeout --preserve-status 2 "$TEZLENS" "$@"\n'
               'exec "$TEZLENS" "$@"',
    "yarn": "cat containers/*",
    "kubectl": "cat containers/*",
    "hadoop": '[[ $2 == -get ]] && mkdir "$4" && cp monday.db tuesday.db "$4"',
    "beeline": "if [[ $* == *'SHOW PARTITIONS'* ]]; then cat samples/partitions/known.txt\n"
               'else grep -q "ADD IF NOT EXISTS" "${@: -1}"; fi',
}


def recent(path):
    """A log of samples/session or samples/failures as if of the last 24 hours, in queue `etl`."""
    began = 1798195620  # Just before their first DAG.
    # Ten minutes ahead, so that the log does not turn a day old while the test runs.
    shift = int(time.time() + 600 - began) // 86400 * 86400
    text = path.read_text().replace("queueName=default", "queueName=etl")
    text = text.replace("2026-12-25", time.strftime("%F", time.gmtime(began + shift)))
    text = re.sub(r"(?<=Time=)\d{13}", lambda ms: str(int(ms[0]) + shift * 1000), text)
    return text.replace("1798195067847_0009", APPLICATION.removeprefix("application_")).encode()


class Workplace(contextlib.ExitStack):
    def __enter__(self):
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.variables = {**VARIABLES, "TEZLENS": os.path.abspath(binary()), "LC_ALL": "C.UTF-8",
                          "PATH": f"{self.folder}/bin:{os.environ['PATH']}",
                          "HADOOP_CONF_DIR": self.folder}
        self.stand_ins = {"./dev run": "tezlens", "/var/log/hive": "hive", "tail -F": "cat",
                          "/mnt/logs/containers": "containers"}
        am = {path.name: recent(path) for path in sorted(SAMPLES.glob("session/syslog*"))}
        self.write_files(am)
        self.start_cluster(am)
        self.start_catalogs()
        self.run("tezlens ingest --db monday.db hive && tezlens ingest --db tuesday.db containers"
                 " && tezlens ingest --db runs.db hive containers").check_returncode()
        return self

    def write_files(self, am):
        hive = recent(SAMPLES / "session/hive.log")
        write_tree(self.folder, {
            "hive.log": hive, "hive/hive.log": hive,
            "hive/hive.log.1": recent(SAMPLES / "failures/hive.log"),
            **{f"containers/{name}": text for name, text in am.items()},
            **{f"bin/{name}": f"#!/bin/bash\n{body}".encode() for name, body in PROGRAMS.items()}})
        for program in (self.folder / "bin").iterdir():
            program.chmod(0o755)
        (self.folder / "samples").symlink_to(SAMPLES)

    def start_cluster(self, am):
        self.bucket = self.enter_context(MockBucket())
        for name, text in am.items():
            self.bucket.put(f"emr/j-1/containers/{APPLICATION}/container/{name}", text)
        hdfs = self.enter_context(MockHdfs())
        hdfs.put(f"/app-logs/hive/logs/{APPLICATION}/node_8041", b"".join(am.values()))
        yarn = self.enter_context(MockYarn({
            "fs.defaultFS": "hdfs://nn", "dfs.namenode.http-address.nn": hdfs.address,
            "yarn.nodemanager.remote-app-log-dir": "/app-logs"}))
        yarn.know(APPLICATION)
        (self.folder / "yarn-site.xml").write_text(
            site_xml({**yarn.settings, "yarn.resourcemanager.webapp.address": yarn.address}))
        self.stand_ins["http://master:8088"] = yarn.url

    def start_catalogs(self):
        self.lake = self.enter_context(
            MockS3([f"warehouse/events/dt=2024-03-0{day}/000000_0" for day in (1, 2, 3)]))
        metastore = self.enter_context(MockMetastore(table(TABLE, ["dt:string"])))
        glue = self.enter_context(MockGlue({"PartitionKeys": [{"Name": "dt", "Type": "string"}],
                                            "StorageDescriptor": {"Location": TABLE}}))
        self.variables["AWS_ENDPOINT_URL_GLUE"] = glue.url
        self.stand_ins |= {"thrift://hms:9083": metastore.url,
                           "--glue --table sales.events": "--glue --table db.t"}

    def run(self, command):
        for shown, stand_in in self.stand_ins.items():
            command = command.replace(shown, stand_in)
        if re.search(r"(https?|thrift|webhdfs|socks5h?)://(?!127\.0\.0\.1:)", command):
            raise ValueError(f"no stand-in for the server in: {command}")
        s3 = self.lake if " partitions " in command else self.bucket
        return subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=self.folder,
                              env={**self.variables, "AWS_ENDPOINT_URL": s3.url}, timeout=120,
                              stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
