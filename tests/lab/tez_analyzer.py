"""Runs Tez's own CriticalPathAnalyzer."""
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .errors import LabError
from .install import HERE, jars, jdk, newest_jars
from .stacks import STACKS, TEZ_ANALYZER


class Step(NamedTuple):
    attempt: str
    since: int  # When the wait for the step before it ended.


@dataclass(frozen=True)
class Attempt:
    id: str
    container: str  # Empty if it got none.
    created: int
    started: int
    finished: int
    steps: list[Step]  # The analyzer's path, had the DAG ended with this attempt.


@dataclass(frozen=True)
class Answer:
    steps: list[Step]
    attempts: dict[str, Attempt]
    error: str | None = None


def read_answer(line: str) -> Answer:
    said = json.loads(line)
    attempts = {each["id"]: Attempt(**each | {"steps": [Step(*step) for step in each["steps"]]})
                for each in said.get("attempts", [])}
    return Answer([Step(*step) for step in said.get("steps", [])], attempts, said.get("error"))


def run(*command: object) -> None:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        raise LabError(f"{command[0]} exited with {done.returncode}:\n{done.stderr[:2000]}")


class Analyzer:
    def __init__(self, classpath: str | None, scratch: Path) -> None:
        """`classpath` has the analyzer and its history parser. Tez and Hadoop are the lab's."""
        stack = STACKS["hive4"]
        self.tools, self.scratch = jdk(stack.jdk) / "bin", scratch
        self.classpath = ":".join(map(str, [classpath or jars(TEZ_ANALYZER) / "*",
                                            *newest_jars(jars(stack.hadoop), jars(stack.tez))]))

    def answers(self, dags: list[tuple[Path, str]]) -> list[Answer]:
        """For each history file and DAG's id, from one JVM."""
        output = self.scratch / "answers.json"
        try:
            run(self.tools / "javac", "-proc:none", "-cp", self.classpath, "-d", self.scratch,
                HERE / "analyzer/CriticalPaths.java")
        except LabError as error:
            raise LabError("--analyzer must hold the classes of tez-job-analyzer and "
                           f"tez-history-parser; {error}") from error
        run(self.tools / "java", "-cp", f"{self.scratch}:{self.classpath}", "CriticalPaths", output,
            *(word for dag in dags for word in dag))
        return list(map(read_answer, output.read_text().splitlines()))

    def run_alone(self, history: Path, dag_id: str) -> None:
        """As its users do: a JVM for one DAG, which writes a CSV file."""
        run(self.tools / "java", "-cp", self.classpath,
            "org.apache.tez.analyzer.plugins.CriticalPathAnalyzer",
            "-Dtez.critical-path-analyzer.draw-svg=false", f"--dagId={dag_id}",
            f"--eventFileName={history}", "--fromSimpleHistory", f"--outputDir={self.scratch}",
            "--saveResults")
