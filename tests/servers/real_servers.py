"""Starts MinIO, SeaweedFS, Hive and Spark, as tests/servers/install installed them.

The metastore listens on every address, so all of them run in a network namespace that has only
loopback. Call `isolate` first. Ports are fixed, since nothing else is in there.
"""
import concurrent.futures
import contextlib
import hashlib
import http.client
import json
import os
import pathlib
import shutil
import socket
import subprocess
import sys
import time
import urllib.parse

from s3_signing import KEY_ID, SECRET, authorization

SKIPPED = 77
MINIO = "http://127.0.0.1:39000"
SEAWEEDFS = "http://127.0.0.1:28333"
METASTORE = "thrift://127.0.0.1:9083"
ISOLATED = "TEZLENS_ISOLATED"
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
# Hive serializes a partition filter by reflection, which Java 17 allows only on request.
OPEN_TO_HIVE = [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package
                in ["lang", "net", "util", "util.concurrent", "util.concurrent.atomic"]]


def give_up(reason):
    """Skips, unless the variable says that everything must run, as it does in CI."""
    print(f"skipped: {reason}")
    sys.exit(1 if os.environ.get("TEZLENS_NEED_SERVERS") else SKIPPED)


def installed(name):
    found = subprocess.run([pathlib.Path(__file__).with_name("install"), "--where", name],
                           capture_output=True, text=True)
    if found.returncode != 0:
        give_up(f"run tests/servers/install {name} to get the servers")
    return pathlib.Path(found.stdout.strip())


def isolate(python=sys.executable):
    """Runs this script again in namespaces of its own, which end, servers and all, when it does."""
    if os.environ.get(ISOLATED):
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        socket.sethostname("localhost")
        return
    unshare = ["unshare", "--net", "--uts", "--pid", "--kill-child", "--mount-proc"]
    if os.geteuid() != 0:
        unshare.append("--map-root-user")
    if not shutil.which("unshare") or subprocess.run(unshare + ["true"]).returncode != 0:
        give_up("this user may not make a network namespace")
    os.environ.update({ISOLATED: "1", "PATH": os.environ["PATH"] + ":/usr/sbin:/sbin",
                       "LC_ALL": "C.UTF-8", "AWS_EC2_METADATA_DISABLED": "true"})
    os.execvp("unshare", unshare + [str(python)] + sys.argv)


def wait_until(ready, what, process=None, seconds=180):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and (process is None or process.poll() is None):
        with contextlib.suppress(OSError):
            if ready():
                return
        time.sleep(0.2)
    raise RuntimeError(f"gave up waiting for {what}")


@contextlib.contextmanager
def running(command, folder, ready, **variables):
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "server.log", "w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log,
                                   env={**os.environ, "HOME": str(folder), **variables})
    try:
        try:
            wait_until(ready, command[0], process)
        except RuntimeError:
            print((folder / "server.log").read_text()[-4000:], file=sys.stderr)
            raise
        yield
    finally:
        process.kill()
        process.wait()


def put(endpoint, path, body=b""):
    host = urllib.parse.urlsplit(endpoint).netloc
    path = urllib.parse.quote(path)
    headers = {"host": host, "x-amz-content-sha256": hashlib.sha256(body).hexdigest(),
               "x-amz-date": time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())}
    headers["authorization"] = authorization("PUT", path, {}, headers, "us-east-1")
    with contextlib.closing(http.client.HTTPConnection(host, timeout=60)) as connection:
        connection.request("PUT", path, body, headers)
        reply = connection.getresponse()
        if reply.status != 200:
            raise OSError(f"PUT {path}: {reply.status} {reply.read()}")
    return True


def upload(endpoint, objects):
    """Stores a dict of keys and contents in the bucket `lake`."""
    def store(key):
        # SeaweedFS answers 500 now and then.
        wait_until(lambda: put(endpoint, f"/lake/{key}", objects[key]), f"PUT {key}", seconds=30)

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        list(pool.map(store, objects))


def takes_objects(endpoint):
    with contextlib.suppress(OSError):  # The bucket is there from the last try.
        put(endpoint, "/lake")
    return put(endpoint, "/lake/ready", b"1")


def minio(folder):
    return running(
        [installed("s3") / "bin/minio", "server", "data", "--address", "127.0.0.1:39000",
         "--certs-dir", "certs", "--quiet"],
        folder / "minio", lambda: takes_objects(MINIO),
        MINIO_ROOT_USER=KEY_ID, MINIO_ROOT_PASSWORD=SECRET, MINIO_UPDATE="off",
        MINIO_BROWSER="off", MINIO_CALLHOME_ENABLE="off")


def seaweedfs(folder):
    identities = folder / "identities.json"
    identities.write_text(json.dumps({"identities": [{
        "name": "test", "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}],
        "actions": ["Admin", "Read", "Write", "List"]}]}))
    return running(
        [installed("s3") / "bin/weed", "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
         "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=100",
         "-s3", "-s3.port=28333", "-s3.port.iceberg=0", f"-s3.config={identities}"],
        folder / "seaweedfs", lambda: takes_objects(SEAWEEDFS))


def spark_home():
    return next(installed("spark").glob("lib/python3.??/site-packages/pyspark"))


def hadoop_settings(folder):
    """Spark has no S3 connector, so to Hadoop the bucket `lake` is the folder `lake`."""
    overload = "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme"
    settings = {"fs.s3a.impl": overload, "fs.s3.impl": overload,
                "fs.viewfs.mounttable.lake.linkFallback": f"file://{folder}/lake/"}
    for name in ["lake", "conf"]:
        (folder / name).mkdir(exist_ok=True)
    (folder / "conf/core-site.xml").write_text("<configuration>" + "".join(
        f"<property><name>{name}</name><value>{value}</value></property>"
        for name, value in settings.items()) + "</configuration>")
    (folder / "conf/log4j2.properties").write_text(
        "rootLogger.level=error\nrootLogger.appenderRef.c.ref=c\n"
        "appender.c.type=Console\nappender.c.name=c\nappender.c.target=SYSTEM_ERR\n")
    return folder / "conf"


def metastore(folder, java_options=()):
    def listening():
        socket.create_connection(("127.0.0.1", 9083)).close()
        return True

    return running(
        ["java", "-Xmx2g", *OPEN_TO_HIVE, *java_options,
         "-cp", f"{hadoop_settings(folder)}:{spark_home()}/jars/*",
         f"-Dlog4j.configurationFile={folder}/conf/log4j2.properties",
         "-Ddatanucleus.schema.autoCreateAll=true", "-Dhive.metastore.schema.verification=false",
         "-Dhive.hmshandler.retry.interval=10ms",
         f"-Dhive.metastore.warehouse.dir=file:{folder}/warehouse",
         "org.apache.hadoop.hive.metastore.HiveMetaStore", "-p", "9083"],
        folder / "metastore", listening)


class HiveError(Exception):
    pass


@contextlib.contextmanager
def hive(folder):
    """Gives a function that runs a statement in Hive's own SQL driver, and returns its rows.

    There is no execution engine, so a query can only select and filter. Needs the Python that came
    with Spark.
    """
    from py4j.java_gateway import JavaGateway
    settings = {"hive.metastore.uris": METASTORE, "hive.cbo.enable": "false",
                "hive.exec.scratchdir": f"{folder}/scratch",
                "hive.exec.local.scratchdir": f"{folder}/local-scratch",
                "hive.downloaded.resources.dir": f"{folder}/resources",
                "log4j.configurationFile": f"{folder}/conf/log4j2.properties"}
    gateway = JavaGateway.launch_gateway(
        classpath=f"{hadoop_settings(folder)}:{spark_home()}/jars/*", die_on_exit=True,
        javaopts=QUICK_START + OPEN_TO_HIVE + [f"-D{k}={v}" for k, v in settings.items()])
    classes = gateway.jvm.org.apache.hadoop.hive
    conf = classes.conf.HiveConf()
    classes.ql.session.SessionState.start(conf)
    new_driver, new_list = classes.ql.Driver, gateway.jvm.java.util.ArrayList

    def run(statement):
        driver, rows = new_driver(conf), new_list()
        reply = driver.run(statement)
        if reply.getResponseCode() != 0:
            raise HiveError(f"{reply.getErrorMessage()}, in {statement}")
        while driver.getResults(rows):
            pass
        driver.close()
        return list(rows)

    try:
        yield run
    finally:
        gateway.shutdown()


def spark_settings(folder, java_options=()):
    """Sets Spark's variables, and returns its settings."""
    conf = str(hadoop_settings(folder))
    os.environ.update(SPARK_HOME=str(spark_home()), SPARK_CONF_DIR=conf, HADOOP_CONF_DIR=conf,
                      SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost",
                      PYSPARK_PYTHON=sys.executable)
    return {"spark.master": "local[2]", "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false", "spark.driver.host": "127.0.0.1",
            "spark.driver.extraJavaOptions": " ".join(java_options),
            "spark.local.dir": f"{folder}/spark",
            "spark.sql.warehouse.dir": f"file:{folder}/warehouse",
            "spark.hadoop.hive.exec.scratchdir": f"{folder}/scratch",
            "spark.hadoop.hive.metastore.uris": METASTORE}


def spark(folder, java_options=()):
    """A session on the metastore. Needs the Python that came with Spark."""
    from pyspark.sql import SparkSession
    settings = spark_settings(folder, java_options)
    return SparkSession.builder.config(map=settings).enableHiveSupport().getOrCreate()


def spark_sql(folder, script, java_options=()):
    """Runs a script through Spark's command line, which splits and expands it as users' does."""
    (folder / "script.sql").write_text(script)
    settings = spark_settings(folder, java_options)
    options = [part for item in settings.items() for part in ["--conf", "=".join(item)]]
    return subprocess.run([spark_home() / "bin/spark-sql", *options, "-S", "-f", "script.sql"],
                          cwd=folder, capture_output=True, text=True)
