"""A running lab, and the ways to run things in it."""
import csv
import os
import subprocess
from pathlib import Path

from .configuration import HOME, JDBC, JVM_OPTIONS
from .errors import LabError
from .namespace import INSIDE, PATH, Namespace
from .stacks import STACKS, Jars

FS_SHELL = "org.apache.hadoop.fs.FsShell"


def output_of(command: list[str]) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode != 0:
        raise LabError(f"a command in the lab exited with {done.returncode}:\n"
                       f"{done.stderr[-4000:]}")
    return done.stdout


class Lab:
    """The methods that end in `command` return words for `subprocess`. The others run them."""

    def __init__(self) -> None:
        namespace = Namespace.find()
        if not namespace:
            raise LabError("the lab is not up; start it with ./dev lab up STACK")
        self.namespace = namespace
        self.name = namespace.stack
        self.stack = STACKS[self.name]

    def command(self, *words: object) -> list[str]:
        """Any program, with the caller's environment and working directory."""
        return [*self.namespace.enter(), "env", f"--chdir={os.getcwd()}", *map(str, words)]

    def java_command(self, *words: object, hive: Jars | None = None, heap: str = "512m",
                     log_level: str = "WARN", seconds: int = 0) -> list[str]:
        """Java with Hadoop, or with `hive` and Tez too. It is killed after `seconds`, if given.

        Its environment is clean: YARN copies a NodeManager's into each container's logs.
        """
        jdk = INSIDE / f"jdk-{self.stack.jdk}"
        jars = [f"{self.stack.hadoop.name}/*", f"{self.name}-tez/lib/lab.jar"]
        if hive:  # hive-exec holds its own copies of several libraries, which must come first.
            jars = [f"{hive.name}/hive-exec-{hive.name.rpartition('-')[2]}.jar", f"{hive.name}/*",
                    f"{self.name}-tez/lib/*"]
        class_path = [HOME / "conf", *(INSIDE / jar for jar in jars)]
        return self.command(
            "env", "--ignore-environment", f"PATH={PATH}", f"JAVA_HOME={jdk}", f"HOME={HOME}",
            f"HADOOP_HOME={HOME}", "HADOOP_USER_NAME=hive", "LANG=C.UTF-8",
            "timeout", "--foreground", "--signal=KILL", seconds,
            jdk / "bin/java", *JVM_OPTIONS.split(), f"-Xmx{heap}", f"-Duser.home={HOME}",
            f"-Djava.io.tmpdir={HOME}/tmp", f"-Dlab.log.level={log_level}",
            "-cp", ":".join(map(str, class_path)), *words)

    def beeline_command(self, *words: object, database: str = "default", user: str = "hive",
                        seconds: int = 0) -> list[str]:
        return self.java_command(
            "-Djline.terminal=jline.UnsupportedTerminal", "org.apache.hive.beeline.BeeLine",
            "-u", f"{JDBC}/{database}", "-n", user, *words, hive=self.stack.beeline,
            seconds=seconds)

    def hdfs(self, *words: str | Path) -> str:
        """The output of `hdfs dfs WORDS`."""
        return output_of(self.java_command(FS_SHELL, *words))

    def sql(self, statements: str, database: str = "default") -> list[list[str]]:
        """The rows of all these statements, run in one session. The first error is raised."""
        command = self.beeline_command("--silent=true", "--showHeader=false", "--outputformat=csv2",
                                       "-e", statements, database=database)
        return list(csv.reader(output_of(command).splitlines()))
