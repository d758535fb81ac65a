"""The Linux namespaces that hold the lab: a network of loopback alone, host names and processes.

YARN's containers leave their parent's process group, but nothing leaves a PID namespace, and the
kernel ends all of it with its first process. Inside, the cache is at INSIDE, so that no log shows
where it really is.
"""
import contextlib
import json
import os
import signal
import subprocess
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from .errors import LabError
from .install import CACHE

INSIDE = Path("/srv")
RUN = CACHE / "run"
STATE = RUN / "namespace.json"
MASTER = "master.lab.test"
WORKERS = {f"worker{number}.lab.test": f"127.0.0.{10 + number}" for number in (1, 2, 3)}
PATH = "/usr/sbin:/usr/bin:/sbin:/bin"

UNSHARE = ["unshare", "--net", "--uts", "--pid", "--kill-child", "--mount-proc",
           *(["--map-root-user"] if os.geteuid() else [])]
FIRST_PROCESS = f"""
ip link set lo up && hostname {MASTER} && mount --bind "$1/run/hosts" /etc/hosts &&
  mount --bind "$1" {INSIDE} || exit
echo ready
while :; do sleep 86400 & wait; done
"""


def inside(path: Path) -> Path:
    """What the lab's processes call a path of the cache."""
    return INSIDE / path.relative_to(CACHE)


def start_time(pid: int) -> str:
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19]


@dataclass(frozen=True)
class Namespace:
    stack: str
    pid: int  # Of `unshare`. With `started`, it cannot be taken for a later process.
    started: str
    pid_namespace: str

    @staticmethod
    def create(stack: str) -> "Namespace":
        hosts = {f"{MASTER} localhost": "127.0.0.1", **WORKERS}
        (RUN / "hosts").write_text("".join(f"{ip} {names}\n" for names, ip in hosts.items()))
        process = subprocess.Popen(
            [*UNSHARE, "sh", "-c", FIRST_PROCESS, "lab", CACHE], env={"PATH": PATH}, cwd="/",
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            start_new_session=True)
        assert process.stdout
        with process.stdout:
            answer = process.stdout.readline().strip()
        if answer != "ready":
            process.kill()
            raise LabError(f"cannot make namespaces, which takes root or user namespaces: {answer}")
        made = Namespace(stack, process.pid, start_time(process.pid),
                         os.readlink(f"/proc/{process.pid}/ns/pid_for_children"))
        STATE.write_text(json.dumps(asdict(made)))
        return made

    @staticmethod
    def find() -> "Namespace | None":
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            saved = Namespace(**json.loads(STATE.read_text()))
            if start_time(saved.pid) == saved.started and saved.processes():
                return saved
        return None

    def enter(self) -> list[str]:
        """The words that run a command in here."""
        user = ["--user", "--preserve-credentials"] if os.geteuid() else []
        return ["nsenter", f"--target={self.pid}", *user, "--net", "--uts", "--mount",
                f"--pid=/proc/{self.pid}/ns/pid_for_children"]

    def processes(self) -> dict[int, list[str]]:
        """Each one's command line, by its id outside."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.readlink(folder / "ns/pid") == self.pid_namespace:
                    command = (folder / "cmdline").read_text(errors="replace")
                    if command:  # One that has ended has none.
                        found[int(folder.name)] = command.split("\0")
        return found

    def listens(self, port: int) -> bool:
        sockets = (line.split() for line in Path(f"/proc/{self.pid}/net/tcp").open())
        return any(row[1].endswith(f":{port:04X}") and row[3] == "0A" for row in sockets)

    def end(self) -> None:
        os.kill(self.pid, signal.SIGKILL)
        deadline = time.monotonic() + 60
        while left := self.processes():
            if time.monotonic() > deadline:
                raise LabError(f"these processes did not end: {sorted(left)}")
            time.sleep(0.1)
        STATE.unlink()
