"""Writes the site files. Sizes are scaled down so that a few megabytes behave like a real table."""
from collections.abc import Mapping
from xml.sax.saxutils import escape

from .namespace import MASTER, RUN, inside
from .stacks import Stack

HOME = inside(RUN)
HDFS = f"hdfs://{MASTER}:8020"
METASTORE = f"thrift://{MASTER}:9083"
LLAP_PORT = 15001
JDBC = f"jdbc:hive2://{MASTER}:10000"

# Most of the lab's CPU time goes into starting JVMs, which these options make shorter.
JVM_OPTIONS = ("-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xverify:none -XX:-UsePerfData "
               "-Djava.net.preferIPv4Stack=true -Duser.name=hive")

CORE = {
    "fs.defaultFS": HDFS,
    "hadoop.tmp.dir": HOME / "tmp",
    "hadoop.proxyuser.hive.hosts": "*",
    "hadoop.proxyuser.hive.groups": "*",
    "hadoop.security.group.mapping": "org.apache.hadoop.security.NullGroupsMapping",
    "ipc.client.connect.retry.interval": 250,
}

HDFS_SITE = {
    "dfs.replication": 1,
    "dfs.blocksize": 1 << 20,
    "dfs.permissions.enabled": False,
    "dfs.client.use.datanode.hostname": True,
    "dfs.namenode.datanode.registration.ip-hostname-check": False,
}

SCHEDULER = {
    "yarn.scheduler.capacity.root.queues": "default",
    "yarn.scheduler.capacity.root.default.capacity": 100,
    "yarn.scheduler.capacity.maximum-am-resource-percent": 0.7,
    "yarn.scheduler.capacity.node-locality-delay": 0,
}

YARN = {
    "yarn.resourcemanager.hostname": MASTER,
    "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 250,
    "yarn.scheduler.minimum-allocation-mb": 256,
    "yarn.scheduler.maximum-allocation-mb": 2048,
    "yarn.nodemanager.resource.memory-mb": 2048,
    # Without cgroups, only this makes YARN kill a container that outgrows its memory.
    "yarn.nodemanager.resource.memory.enforced": False,
    "yarn.nodemanager.vmem-check-enabled": False,
    "yarn.nodemanager.disk-health-checker.enable": False,
    "yarn.nodemanager.aux-services": "mapreduce_shuffle",
    "yarn.nodemanager.aux-services.mapreduce_shuffle.class":
        "org.apache.hadoop.mapred.ShuffleHandler",
    # Collect.java reads the local logs after they were aggregated.
    "yarn.nodemanager.delete.debug-delay-sec": 300,
    "yarn.nodemanager.remote-app-log-dir": "/app-logs",
    "yarn.nodemanager.log-aggregation.compression-type": "gz",
    "yarn.log-aggregation-enable": True,
    # Collect.java waits for this status, and a node whose container never started reports none.
    "yarn.log-aggregation-status.time-out.ms": 30_000,
    "yarn.log-aggregation.file-formats": "IFile,TFile",
    "yarn.log-aggregation.file-controller.IFile.class":
        "org.apache.hadoop.yarn.logaggregation.filecontroller.ifile."
        "LogAggregationIndexedFileController",
}

TEZ = {
    "tez.lib.uris": f"{HDFS}/tez.tar",
    # On a node that an AM half fills, YARN would reserve large containers and never start them.
    "tez.am.resource.memory.mb": 2048,
    "tez.am.launch.cmd-opts": JVM_OPTIONS,
    "tez.task.launch.cmd-opts": JVM_OPTIONS,
    "tez.am.tez-ui.webservice.enable": False,
    "tez.am.sleep.time.before.exit.millis": 500,
    "tez.am.am-rm.heartbeat.interval-ms.max": 250,
    "tez.runtime.io.sort.mb": 32,
    "tez.runtime.unordered.output.buffer.size-mb": 16,
    "tez.counters.max": 1200,  # Tez 0.10's default. A large DAG exceeds the 120 of Tez 0.9's.
    "tez.grouping.min-size": 256 << 10,
    "tez.grouping.max-size": 32 << 20,
    "tez.history.logging.service.class": "lab.TruthService",
    "tez.lab.truth.dir": HOME / "truth",
    "tez.simple.history.logging.dir": f"{HDFS}/history/tez-json",
    "tez.history.logging.proto-base-dir": "/history/tez-proto",
}

HIVE = {
    "javax.jdo.option.ConnectionURL": f"jdbc:derby:{HOME}/metastore_db",
    "hive.metastore.uris": METASTORE,
    "hive.metastore.schema.verification": False,
    "hive.metastore.warehouse.dir": "/warehouse/managed",
    "hive.metastore.warehouse.external.dir": "/warehouse/external",
    "hive.metastore.event.db.notification.api.auth": False,
    "hive.metastore.client.connect.retry.delay": "1s",
    "hive.metastore.connect.retries": 60,
    "hive.notification.event.poll.interval": "0s",
    "hive.scheduled.queries.executor.enabled": False,
    "hive.materializedview.rewriting": False,
    "hive.server2.materializedviews.registry.impl": "DUMMY",  # The real one starts an AM.
    "hive.support.concurrency": True,
    "hive.txn.manager": "org.apache.hadoop.hive.ql.lockmgr.DbTxnManager",
    "hive.server2.webui.port": 0,
    "hive.server2.enable.doAs": False,
    # Hive's own list would keep a scenario from turning authorization on.
    "hive.conf.restricted.list": "hive.conf.restricted.list",
    "hive.server2.logging.operation.log.location": HOME / "operation_logs",
    "hive.execution.engine": "tez",
    "hive.tez.container.size": 512,
    "hive.tez.java.opts": f"-Xmx400m {JVM_OPTIONS}",
    "hive.exec.dynamic.partition.mode": "nonstrict",
    "hive.query.results.cache.enabled": False,
    "hive.stats.column.autogather": False,
    "hive.hook.proto.base-directory": "/history/hive-proto",
    **{f"hive.exec.{when}.hooks": "org.apache.hadoop.hive.ql.hooks.HiveProtoLoggingHook"
       for when in ("pre", "post", "failure")},
}

# One daemon at a fixed address, which needs no ZooKeeper. Both it and its clients read these.
LLAP = {
    "hive.llap.daemon.service.hosts": MASTER,
    "hive.llap.daemon.rpc.port": LLAP_PORT,
    "hive.llap.daemon.num.executors": 3,
    "hive.llap.daemon.memory.per.instance.mb": 1536,
    "hive.llap.daemon.vcpus.per.instance": 3,
    "hive.llap.daemon.work.dirs": HOME / "llap",
    "hive.llap.task.scheduler.am.registry": "",
    "hive.llap.io.memory.size": "128Mb",
}

HADOOP_LOGGING = """\
log4j.rootLogger=${lab.log.level},console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p %c: %m%n
"""


def text(value: object) -> str:
    """A setting's value as Hadoop writes it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def write(stack: Stack) -> None:
    folder = RUN / "conf"
    for daemon in ("hdfs", "datanode", "static"):  # HDFS does not start without them.
        (folder / "webapps" / daemon).mkdir(parents=True)
    (folder / "log4j.properties").write_text(HADOOP_LOGGING)
    files: dict[str, Mapping[str, object]] = {
        "core-site": CORE, "hdfs-site": HDFS_SITE, "yarn-site": YARN,
        "capacity-scheduler": SCHEDULER, "mapred-site": {"mapreduce.framework.name": "yarn"},
        "tez-site": {**TEZ, "tez.lab.history.services": ",".join(stack.history_services)},
        "hive-site": HIVE, "llap-daemon-site": LLAP}
    for name, settings in files.items():
        properties = "".join(
            f"<property><name>{key}</name><value>{escape(text(value))}</value></property>\n"
            for key, value in settings.items())
        (folder / f"{name}.xml").write_text(f"<configuration>\n{properties}</configuration>\n")
