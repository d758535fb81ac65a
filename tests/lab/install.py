"""Fetches a stack into the cache, and builds there what every start of it needs."""
import contextlib
import fcntl
import os
import re
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable
from pathlib import Path

from .errors import LabError
from .stacks import STACKS, Jars

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tezlens/lab"

# Some POMs name repositories that are gone. A mirror in the user's own settings comes before this.
MAVEN_SETTINGS = """<settings><mirrors><mirror><id>central</id><mirrorOf>*</mirrorOf>
<url>https://repo.maven.apache.org/maven2</url></mirror></mirrors></settings>"""


def call(*command: object) -> None:
    if subprocess.run([str(word) for word in command], stdout=sys.stderr).returncode != 0:
        raise LabError(f"{command[0]} failed; its messages are above")


def made(name: str, recipe: object, make: Callable[[Path], None]) -> Path:
    """The cache's folder `name`, made anew unless the same recipe was followed to its end."""
    folder = CACHE / name
    stamp = folder / ".complete"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists() or stamp.read_text() != repr(recipe):
            print(f"lab: installing {name}", file=sys.stderr)
            with contextlib.suppress(FileNotFoundError):
                shutil.rmtree(folder)
            make(folder)
            stamp.write_text(repr(recipe))
    return folder


def jdk(version: int) -> Path:
    def make(folder: Path) -> None:
        if not shutil.which("micromamba"):
            raise LabError(f"needs micromamba on the PATH, to fetch JDK {version} from conda-forge")
        call("micromamba", "create", "--yes", "--quiet", "--prefix", folder,
             "--override-channels", "-c", "conda-forge", f"openjdk={version}")

    return made(f"jdk-{version}", version, make)


def pom(wanted: Jars) -> str:
    def coordinates(text: str) -> str:
        tags = ("groupId", "artifactId", "version", "classifier", "type")
        return "".join(f"<{tag}>{part}</{tag}>" for tag, part in zip(tags, text.split(":")))

    exclusions = "".join(f"<exclusion>{coordinates(name)}</exclusion>" for name in wanted.without)
    dependencies = "".join(
        f"<dependency>{coordinates(name)}<exclusions>{exclusions}</exclusions></dependency>"
        for name in wanted.artifacts)
    return (f"<project><modelVersion>4.0.0</modelVersion>{coordinates('tezlens:lab:1')}"
            f"<dependencies>{dependencies}</dependencies></project>")


def jars(wanted: Jars) -> Path:
    def make(folder: Path) -> None:
        if not shutil.which("mvn"):
            call(HERE.parents[1] / "dev", "need", "maven")
        folder.mkdir()
        (folder / "pom.xml").write_text(pom(wanted))
        (folder / "settings.xml").write_text(MAVEN_SETTINGS)
        call("mvn", "--batch-mode", "--quiet", "--file", folder / "pom.xml",
             "--global-settings", folder / "settings.xml", f"-Dmaven.repo.local={CACHE}/maven",
             "dependency:copy-dependencies", "-DincludeScope=runtime",
             f"-DoutputDirectory={folder}")

    return made(wanted.name, wanted, make)


def newest_jars(*folders: Path) -> list[Path]:
    """The jars of these folders, with only the newest release of each library."""
    def release(jar: Path) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", jar.name)]

    found = sorted((jar for folder in folders for jar in folder.glob("*.jar")), key=release)
    return sorted({re.split(r"-\d", jar.name)[0]: jar for jar in found}.values())


def build_tez(name: str) -> None:
    """Tez, Hadoop and our own classes: in lib/, and as the archive that YARN gives containers."""
    stack = STACKS[name]
    tools, hive = jdk(stack.jdk) / "bin", jars(stack.hive)
    libraries = newest_jars(jars(stack.hadoop), jars(stack.tez))
    sources = sorted((HERE / "java").glob("*.java"))

    def make(folder: Path) -> None:
        (folder / "lib").mkdir(parents=True)
        (folder / "classes").mkdir()
        for jar in libraries:
            os.link(jar, folder / "lib" / jar.name)
        call(tools / "javac", "-proc:none", "-J-XX:TieredStopAtLevel=1",
             "-cp", f"{folder}/lib/*:{hive}/*", "-d", folder / "classes", *sources)
        call(tools / "jar", "cf", folder / "lib/lab.jar", "-C", folder / "classes", ".")
        call("tar", "--owner=0", "--group=0", "-cf", folder / "tez.tar", "-C", folder / "lib", ".")

    made(f"{name}-tez", ([jar.name for jar in libraries], stack.hive,
                         [source.read_text() for source in sources]), make)


def build_metastore_database(name: str) -> None:
    """An empty Derby database with Hive's schema, the tables for transactions included."""
    stack = STACKS[name]
    java, hive = jdk(stack.jdk) / "bin/java", jars(stack.hive)
    scripts = jars(stack.metastore_scripts)

    def make(folder: Path) -> None:
        folder.mkdir()
        with tarfile.open(next(scripts.glob("*.tar.gz"))) as archive:
            wanted = f"/derby/hive-schema-{stack.metastore_schema}.derby.sql"
            script = archive.extractfile(next(m for m in archive if m.name.endswith(wanted)))
            assert script
            (folder / "schema.sql").write_bytes(script.read())
        call(java, "-XX:TieredStopAtLevel=1", "-cp", f"{CACHE}/{name}-tez/classes:{hive}/*",
             f"-Dderby.stream.error.file={folder}/derby.log", "lab.CreateSchema",
             folder / "metastore_db", folder / "schema.sql")

    made(f"{name}-metastore", (stack.hive, stack.metastore_schema), make)


def install(name: str) -> None:
    if not shutil.which("ip", path=f"{os.environ['PATH']}:/usr/sbin:/sbin"):
        call(HERE.parents[1] / "dev", "need", "iproute2")
    jars(STACKS[name].beeline)
    build_tez(name)
    build_metastore_database(name)
