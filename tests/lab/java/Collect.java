package lab;

import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.LogAggregationStatus;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.client.cli.LogsCLI;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogKey;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogValue;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogWriter;
import org.apache.hadoop.yarn.webapp.util.WebServiceClient;

/**
 * Collect SINCE_MS OUT NODES: saves the logs and histories of the applications that started since
 * then. NODES has a folder for each worker. One JVM does it all, as starting one takes longest.
 */
public final class Collect {
  private static final Set<LogAggregationStatus> AGGREGATING = EnumSet.of(
      LogAggregationStatus.NOT_START, LogAggregationStatus.RUNNING,
      LogAggregationStatus.RUNNING_WITH_FAILURE);

  private final YarnConfiguration conf = new YarnConfiguration();
  private final FileSystem hdfs = FileSystem.get(conf);
  private final File out;

  private Collect(File out) throws Exception {
    this.out = out;
  }

  public static void main(String[] args) throws Exception {
    Collect collect = new Collect(new File(args[1]));
    try (YarnClient yarn = YarnClient.createYarnClient()) {
      yarn.init(collect.conf);
      yarn.start();
      for (ApplicationReport report : yarn.getApplications()) {
        boolean hasLogs = report.getLaunchTime() > 0; // One that its queue refused has none.
        if (report.getStartTime() < Long.parseLong(args[0]) || !hasLogs) {
          continue;
        }
        ApplicationId id = report.getApplicationId();
        while (AGGREGATING.contains(yarn.getApplicationReport(id).getLogAggregationStatus())) {
          Thread.sleep(200);
        }
        collect.application(id, new File(args[2]));
      }
    }
    collect.copy("/history/hive-proto", "", "hive-proto");
    collect.compress("hiveserver2.log", ".snappy");
    collect.compress("hiveserver2.log", ".lz4");
    System.exit(0);
  }

  private void application(ApplicationId id, File nodes) throws Exception {
    String number = id.toString().substring("application".length());
    yarnLogs(id);
    copy("/app-logs", number, "ifile");
    copy("/history/tez-json", number, "tez-json");
    copy("/history/tez-proto", number, "tez-proto");
    for (File node : nodes.listFiles()) {
      tfile(id, node);
    }
  }

  private File target(String name) {
    File file = new File(out, name);
    file.getParentFile().mkdirs();
    return file;
  }

  private void yarnLogs(ApplicationId id) throws Exception {
    try (PrintStream text = new PrintStream(target("yarn-logs/" + id + ".txt"))) {
      System.setOut(text);
      WebServiceClient.initialize(conf);
      LogsCLI cli = new LogsCLI();
      cli.setConf(conf);
      if (cli.run(new String[] {"-applicationId", id.toString()}) != 0) {
        throw new IllegalStateException("yarn logs failed for " + id);
      }
    }
  }

  /** Copies the files below an HDFS folder whose path holds `part`. */
  private void copy(String folder, String part, String to) throws Exception {
    if (!hdfs.exists(new Path(folder))) {
      return;
    }
    RemoteIterator<LocatedFileStatus> files = hdfs.listFiles(new Path(folder), true);
    while (files.hasNext()) {
      Path path = files.next().getPath();
      String name = path.toUri().getPath().substring(folder.length());
      if (name.contains(part)) {
        hdfs.copyToLocalFile(false, path, new Path(target(to + name).toURI()), true);
      }
    }
  }

  /**
   * A NodeManager aggregates to one format, here IFile. This gives the same local files to the
   * writer that it would have used for TFile.
   */
  private void tfile(ApplicationId id, File node) throws Exception {
    File logs = new File(node, "logs");
    String[] containers = new File(logs, id.toString()).list();
    if (containers == null) {
      return;
    }
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    File file = target("tfile/" + id + "/" + node.getName() + "_8041");
    try (LogWriter writer = new LogWriter()) {
      writer.initialize(conf, new Path(file.toURI()), user);
      writer.writeApplicationACLs(Collections.emptyMap());
      writer.writeApplicationOwner(user.getShortUserName());
      for (String name : containers) {
        ContainerId container = ContainerId.fromString(name);
        writer.append(new LogKey(container), new LogValue(
            Collections.singletonList(logs.getPath()), container, user.getShortUserName()));
      }
    }
  }

  private void compress(String name, String extension) throws Exception {
    File file = target("compressed/" + name + extension);
    CompressionCodec codec = new CompressionCodecFactory(conf).getCodec(new Path(file.toURI()));
    try (OutputStream stream = codec.createOutputStream(new FileOutputStream(file))) {
      Files.copy(new File(out, name).toPath(), stream);
    }
  }
}
