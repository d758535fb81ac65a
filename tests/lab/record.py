"""Runs a scenario, and saves all that an operator could collect, with the truth beside it."""
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Generator, Mapping
from dataclasses import asdict
from pathlib import Path

from . import tables, truth
from .cluster import Lab, output_of
from .configuration import HOME, LLAP, text
from .daemons import LOGS, start_llap
from .errors import LabError
from .namespace import RUN, inside
from .scenario import Scenario, Session

RECORDING = RUN / "recording"
YARN_CLI = "org.apache.hadoop.yarn.client.cli.ApplicationCLI"
DFS_ADMIN = "org.apache.hadoop.hdfs.tools.DFSAdmin"
PAUSED_WORKER = "worker2.lab.test"
PAUSE_SECONDS = 16


class Recorder:
    def __init__(self, lab: Lab, scenario: Scenario, settings: Mapping[str, object]) -> None:
        self.lab = lab
        self.scenario = scenario
        merged = {**(LLAP if scenario.llap else {}), **scenario.settings, **settings}
        self.settings = {key: text(value) for key, value in merged.items()}
        self.overrides = list(settings)
        self.server_log = b""
        self.beelines: dict[int, subprocess.Popen[bytes]] = {}

    def has_logged(self, pattern: str) -> bool:
        return re.search(pattern.encode(), self.server_log) is not None

    def start_session(self, number: int, session: Session) -> None:
        script = RECORDING / f"session-{number}.sql"
        settings = "".join(f"set {key}={value};\n" for key, value in self.settings.items())
        script.write_text(f"{tables.added_jars(self.scenario)}{settings}{session.script}\n")
        goes_on = session.fails or bool(session.statements)
        command = self.lab.beeline_command(
            "-f", inside(script), f"--force={text(goes_on)}", user=session.user,
            database=self.scenario.database, seconds=self.scenario.timeout_seconds)
        with open(RECORDING / f"beeline-{number}.txt", "w") as out:
            self.beelines[number] = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=out, stderr=out)

    def kill_newest_am(self) -> None:
        ams = {word.rpartition("/")[2]: pid
               for pid, words in self.lab.namespace.processes().items()
               if "org.apache.tez.dag.app.DAGAppMaster" in words
               for word in words if word.startswith("-Dyarn.app.container.log.dir=")}
        if not ams:
            raise LabError(f"{self.scenario.name}: there was no AM to kill")
        os.kill(ams[max(ams)], signal.SIGKILL)

    def kill_newest_application(self) -> None:
        applications = re.findall(rb"application_\d+_\d+", self.server_log)
        if not applications:
            raise LabError(f"{self.scenario.name}: there was no application to kill")
        output_of(self.lab.java_command(YARN_CLI, "application", "-kill",
                                        max(applications).decode(), seconds=60))

    def pause_nodemanager(self) -> None:
        """Its containers run on, but nothing can fetch their output meanwhile."""
        pid = next((pid for pid, words in self.lab.namespace.processes().items()
                    if f"-Dyarn.nodemanager.hostname={PAUSED_WORKER}" in words
                    and words[0].endswith("/java")), None)
        if pid is None:
            raise LabError(f"{self.scenario.name}: {PAUSED_WORKER} had no NodeManager to pause")
        os.kill(pid, signal.SIGSTOP)
        try:
            time.sleep(PAUSE_SECONDS)
        finally:
            os.kill(pid, signal.SIGCONT)

    def keep_operation_logs(self) -> None:
        """HiveServer2 deletes each when its statement is closed. A link keeps all of it."""
        for folder, _, names in os.walk(RUN / "operation_logs"):
            for name in names:
                with contextlib.suppress(FileExistsError, FileNotFoundError):
                    os.link(Path(folder, name), RECORDING / "operation-logs" / name)

    def play(self) -> None:
        """Starts each session and action when its time has come, until all sessions have ended."""
        sessions = dict(enumerate(self.scenario.sessions, 1))
        actions = list(self.scenario.actions)
        with contextlib.closing(follow(LOGS / "hiveserver2.log")) as server_log:
            while True:
                was_running = any(beeline.poll() is None for beeline in self.beelines.values())
                self.server_log += next(server_log)
                due = [number for number, each in sessions.items() if self.has_logged(each.after)]
                for number in due:
                    self.start_session(number, sessions.pop(number))
                if not was_running and not due:
                    break
                if actions and self.has_logged(actions[0].after):
                    {"kill-am": self.kill_newest_am,
                     "kill-application": self.kill_newest_application,
                     "pause-nodemanager": self.pause_nodemanager}[actions.pop(0).do]()
                self.keep_operation_logs()
                time.sleep(0.05)
        (RECORDING / "hiveserver2.log").write_bytes(self.server_log)
        for missed in [*(each.after for each in sessions.values()), *(a.after for a in actions)]:
            raise LabError(f"{self.scenario.name}: HiveServer2 never logged '{missed}'; "
                           f"see {RECORDING}")

    def errors_of(self, session: int) -> int:
        """Beeline exits with 0 when it is told to go on after errors."""
        output = (RECORDING / f"beeline-{session}.txt").read_text(errors="replace")
        return len(re.findall(r"\(state=\w*,code=-?\d+\)", output))

    def missing_evidence(self) -> list[str]:
        logs = [path.read_text(errors="replace")
                for pattern in ("hiveserver2.log", "beeline-*", "yarn-logs/*")
                for path in RECORDING.glob(pattern)]
        return [pattern for pattern in self.scenario.planted.get("evidence", [])
                if not any(re.search(pattern, log) for log in logs)]

    def record(self) -> None:
        shutil.rmtree(RECORDING, ignore_errors=True)
        (RECORDING / "operation-logs").mkdir(parents=True)
        for folder, size in self.scenario.space_quotas.items():
            output_of(self.lab.java_command(DFS_ADMIN, "-setSpaceQuota", size, folder))
        since_ms = time.time_ns() // 1_000_000
        self.play()
        # An AM that its session left behind ends by itself after five minutes.
        output_of(self.lab.java_command("lab.Collect", since_ms, inside(RECORDING), HOME / "nodes",
                                        seconds=420))
        applications = sorted(log.stem for log in RECORDING.glob("yarn-logs/*.txt"))
        told = [RUN / f"truth/{application}.jsonl" for application in applications]
        server_log = self.server_log.decode(errors="replace")
        (RECORDING / "truth.json").write_text(json.dumps({
            "scenario": self.scenario.name,
            "about": self.scenario.about,
            "stack": self.lab.name,
            "settings": self.settings,
            "overrides": self.overrides,
            # tezlens would take the regexes of the evidence for damaged log lines.
            "planted": {key: value for key, value in self.scenario.planted.items()
                        if key != "evidence"},
            "missing_evidence": self.missing_evidence(),
            "sessions": [{"user": session.user, "fails": session.fails,
                          "errors": self.errors_of(number),
                          "exit_code": self.beelines[number].returncode}
                         for number, session in enumerate(self.scenario.sessions, 1)],
            "statements": [{**asdict(each), "session": number,
                            "query_id": each.query_id(server_log)}
                           for number, session in enumerate(self.scenario.sessions, 1)
                           for each in session.statements],
            "dags": [dag for lines in told if lines.exists() for dag in truth.dags_of(lines)],
        }, indent=1) + "\n")


def follow(path: Path) -> Generator[bytes, None, None]:
    """Each time, what was appended since the last. It goes on when the log is rolled over."""
    log = open(path, "rb")
    try:
        log.seek(0, os.SEEK_END)
        while True:
            rolled = path.exists() and not os.path.samestat(path.stat(), os.fstat(log.fileno()))
            yield log.read()
            if rolled:
                log.close()
                log = open(path, "rb")
    finally:
        log.close()


def refuse_if_unfit(lab: Lab, scenario: Scenario, out: Path) -> None:
    if lab.name not in scenario.stacks:
        raise LabError(f"{scenario.name} runs only on {', '.join(scenario.stacks)}")
    if out.exists() and not (out / "truth.json").exists() and any(out.iterdir()):
        raise LabError(f"{out} is neither empty nor a recording; name another folder")


def record(lab: Lab, scenario: Scenario, out: Path,
           settings: Mapping[str, object] | None = None) -> None:
    """`settings` come after the scenario's own. An earlier recording in `out` is replaced."""
    refuse_if_unfit(lab, scenario, out)
    tables.create(lab, [scenario])
    if scenario.llap:
        start_llap(lab)
    Recorder(lab, scenario, settings or {}).record()
    shutil.rmtree(out, ignore_errors=True)
    shutil.copytree(RECORDING, out, ignore=shutil.ignore_patterns(".*.crc"), dirs_exist_ok=True)
