"""Starts and stops the lab: HDFS, YARN, the metastore and HiveServer2, each in its own JVM."""
import contextlib
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator

from . import configuration
from .cluster import FS_SHELL, Lab, output_of
from .configuration import HOME, LLAP_PORT
from .errors import LabError
from .install import CACHE, install
from .namespace import INSIDE, RUN, WORKERS, Namespace
from .stacks import Jars

LOGS = RUN / "logs"
NAMENODE = "org.apache.hadoop.hdfs.server.namenode.NameNode"


class Daemons:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.started: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, *words: str, hive: Jars | None = None, heap: str = "512m") -> None:
        with contextlib.chdir("/"):  # Daemons log their working directory.
            command = self.lab.java_command(*words, hive=hive, heap=heap, log_level="INFO")
        with open(LOGS / f"{name}.out", "w") as out:
            self.started[name] = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=out, stderr=out, start_new_session=True)

    def start_hive(self, name: str, main: str) -> None:
        logs = [f"-D{prefix}.log.{option}" for prefix in ("hive", "metastore", "llap.daemon")
                for option in (f"dir={HOME}/logs", f"file={name}.log")]
        self.start(name, *logs, f"-Dderby.stream.error.file={HOME}/logs/derby.log", main,
                   hive=self.lab.stack.hive, heap="2g")

    def wait_until(self, what: str, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 300
        while not ready():
            for name, process in self.started.items():
                if process.poll() is not None:
                    raise LabError(f"{name} has ended; see {LOGS}/{name}.*")
            if time.monotonic() > deadline:
                raise LabError(f"gave up waiting for {what}; see {LOGS}")
            time.sleep(0.2)

    def wait_for_port(self, name: str, port: int) -> None:
        self.wait_until(name, lambda: self.lab.namespace.listens(port))

    def wait_for_workers(self, name: str, message: str) -> None:
        log = LOGS / f"{name}.out"
        self.wait_until(f"the workers of the {name}",
                        lambda: log.read_text().count(message) >= len(WORKERS))

    def start_workers(self) -> None:
        for number, host in enumerate(WORKERS, 1):
            home = HOME / "nodes" / host
            self.start(
                f"datanode{number}", "org.apache.hadoop.hdfs.server.datanode.DataNode",
                f"-Ddfs.datanode.hostname={host}", f"-Ddfs.datanode.data.dir={home}/data",
                f"-Ddfs.datanode.address={host}:{9860 + number}",
                f"-Ddfs.datanode.ipc.address={host}:0",
                f"-Ddfs.datanode.http.address={host}:{9880 + number}")
            # The shuffle port is an argument because mapred-default.xml overrides yarn-site.xml.
            self.start(
                f"nodemanager{number}", "org.apache.hadoop.yarn.server.nodemanager.NodeManager",
                f"-Dyarn.nodemanager.hostname={host}", f"-Dyarn.nodemanager.address={host}:8041",
                f"-Dyarn.nodemanager.local-dirs={home}/local",
                f"-Dyarn.nodemanager.log-dirs={home}/logs",
                f"-Dmapreduce.shuffle.port={13560 + number}")

    def start_all(self) -> None:
        self.start("resourcemanager",
                   "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager")
        output_of(self.lab.java_command(NAMENODE, "-format"))
        self.start("namenode", NAMENODE)
        self.wait_for_port("the namenode", 8020)
        self.start_hive("metastore", "org.apache.hadoop.hive.metastore.HiveMetaStore")
        self.start_workers()
        self.wait_for_workers("namenode", "Processing first storage report")
        self.wait_for_port("the metastore", 9083)
        self.start_hive("hiveserver2", "org.apache.hive.service.server.HiveServer2")
        output_of(self.lab.java_command(FS_SHELL, f"-Ddfs.blocksize={256 << 20}", "-put",
                                        INSIDE / f"{self.lab.name}-tez/tez.tar", "/tez.tar"))
        self.wait_for_workers("resourcemanager", "Node Transitioned from NEW to RUNNING")
        self.wait_for_port("HiveServer2", 10000)


def up(stack: str) -> Lab:
    """Installs what the stack lacks and starts it, empty. If that fails, nothing is left."""
    if running := Namespace.find():
        raise LabError(f"{running.stack} is up already; stop it with ./dev lab down")
    install(stack)
    shutil.rmtree(RUN, ignore_errors=True)
    for folder in ("logs", "tmp", "truth"):
        (RUN / folder).mkdir(parents=True)
    shutil.copytree(CACHE / f"{stack}-metastore/metastore_db", RUN / "metastore_db")
    namespace = Namespace.create(stack)
    try:
        lab = Lab()
        configuration.write(lab.stack)
        Daemons(lab).start_all()
    except BaseException:
        namespace.end()
        raise
    return lab


def start_llap(lab: Lab) -> None:
    """The daemon runs beside YARN, not in it, and stays until the lab goes down."""
    if not lab.namespace.listens(LLAP_PORT):
        daemons = Daemons(lab)
        daemons.start_hive("llap", "org.apache.hadoop.hive.llap.daemon.impl.LlapDaemon")
        daemons.wait_for_port("LLAP", LLAP_PORT)


def down() -> None:
    """Ends every process of the lab. Its logs stay until the next start."""
    if namespace := Namespace.find():
        namespace.end()


@contextlib.contextmanager
def running(stack: str) -> Iterator[Lab]:
    lab = up(stack)
    try:
        yield lab
    finally:
        down()
