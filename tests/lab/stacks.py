"""The releases that the lab can run. A further stack is one more entry of STACKS."""
from dataclasses import dataclass

JSON_HISTORY = "org.apache.tez.dag.history.logging.impl.SimpleHistoryLoggingService"
PROTO_HISTORY = "org.apache.tez.dag.history.logging.proto.ProtoHistoryLoggingService"

# Hive and Tez get the stack's Hadoop and its logging. The rest they can do without, and some of it
# needs jars that Maven Central lacks.
NOT_NEEDED = (
    "org.apache.hadoop:*", "org.slf4j:slf4j-log4j12", "log4j:log4j", "org.apache.hbase:*",
    "org.pac4j:*", "org.pentaho:*", "org.glassfish:javax.el", "org.apache.slider:*",
    "co.cask.tephra:*", "org.apache.twill:*", "jdk.tools:*")


@dataclass(frozen=True)
class Jars:
    """Maven artifacts with all that they depend on. `name` is their folder in the cache."""
    name: str
    artifacts: tuple[str, ...]
    without: tuple[str, ...]


def apache(project: str, version: str, modules: str) -> tuple[str, ...]:
    return tuple(f"org.apache.{project}:{project}-{name}:{version}" for name in modules.split())


def hadoop(version: str) -> Jars:
    modules = ("common hdfs hdfs-client yarn-client yarn-server-resourcemanager "
               "yarn-server-nodemanager yarn-server-timelineservice mapreduce-client-core "
               "mapreduce-client-shuffle mapreduce-client-jobclient")
    return Jars(f"hadoop-{version}",
                (*apache("hadoop", version, modules), "org.lz4:lz4-java:1.7.1"),
                ("org.slf4j:slf4j-log4j12", "log4j:log4j"))


def tez(version: str, more_modules: str = "") -> Jars:
    modules = f"dag mapreduce runtime-library runtime-internals {more_modules}"
    return Jars(f"tez-{version}", apache("tez", version, modules),
                (*NOT_NEEDED, "javax.servlet:servlet-api"))


def hive(version: str, more_modules: str, *more_artifacts: str) -> Jars:
    modules = f"exec service jdbc llap-tez llap-server {more_modules}"
    return Jars(f"hive-{version}", apache("hive", version, modules) + more_artifacts,
                (*NOT_NEEDED, "org.apache.tez:*"))


def metastore_scripts(version: str, module: str) -> Jars:
    """The metastore's own release archive. No jar holds the schema's scripts."""
    return Jars(f"metastore-{version}", (f"org.apache.hive:hive-{module}:{version}:bin:tar.gz",),
                ("*:*",))


@dataclass(frozen=True)
class Stack:
    hive: Jars
    tez: Jars
    metastore_scripts: Jars
    metastore_schema: str
    history_services: tuple[str, ...]
    hadoop: Jars = hadoop("3.3.6")
    # Maven Central has no Beeline of Hive 4.0.1.
    beeline: Jars = Jars("beeline-3.1.3", apache("hive", "3.1.3", "beeline"),
                         (*NOT_NEEDED, "org.apache.tez:*", "org.apache.hive:hive-llap-server"))
    jdk: int = 8


TEZ_ANALYZER = Jars("tez-analyzer-0.10.4", apache("tez", "0.10.4", "job-analyzer history-parser"),
                    ("*:*",))

STACKS = {
    "hive3": Stack(
        # Hive 3 logs through the disruptor, which otherwise comes with HBase.
        hive=hive("3.1.3", "standalone-metastore", "com.lmax:disruptor:3.3.7"),
        tez=tez("0.9.2"),
        metastore_scripts=metastore_scripts("3.1.3", "standalone-metastore"),
        metastore_schema="3.1.0",
        history_services=(JSON_HISTORY,)),
    "hive4": Stack(
        hive=hive("4.0.1", "standalone-metastore-server"),
        tez=tez("0.10.4", "protobuf-history-plugin"),
        metastore_scripts=metastore_scripts("4.0.1", "standalone-metastore-server"),
        metastore_schema="4.0.0",
        history_services=(JSON_HISTORY, PROTO_HISTORY)),
}
