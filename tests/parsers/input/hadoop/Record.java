import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Collections;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogKey;
import org.apache.hadoop.yarn.logaggregation.AggregatedLogFormat.LogValue;
import org.apache.hadoop.yarn.logaggregation.filecontroller.LogAggregationFileControllerContext;
import org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController;

/**
 * Has Hadoop's own classes write a file for the tests. Each group of arguments is one of:
 *
 * <pre>
 * ifile none|gz once|rolling|interrupted USERLOGS/APPLICATION FOLDER
 * codec BUFFER_BYTES BYTES_PER_WRITE FILE FILE.snappy|FILE.lz4
 * </pre>
 */
public class Record {
  public static void main(String[] all) throws Exception {
    for (int at = 0; at < all.length; at += 5) {
      String[] a = Arrays.copyOfRange(all, at, at + 5);
      if (a[0].equals("ifile")) {
        aggregate(a[1], a[2], new File(a[3]).getAbsoluteFile(), new File(a[4]).getAbsolutePath());
      } else {
        compress(Integer.parseInt(a[1]), Integer.parseInt(a[2]), new File(a[3]), a[4]);
      }
    }
  }

  static void compress(int buffer, int step, File from, String to) throws Exception {
    Configuration conf = new Configuration();
    conf.setInt("io.compression.codec.snappy.buffersize", buffer);
    conf.setInt("io.compression.codec.lz4.buffersize", buffer);
    byte[] bytes = Files.readAllBytes(from.toPath());
    try (OutputStream out = new CompressionCodecFactory(conf).getCodec(new Path(to))
        .createOutputStream(new FileOutputStream(to))) {
      for (int at = 0; at < bytes.length; at += step) {
        out.write(bytes, at, Math.min(step, bytes.length - at));
      }
    }
  }

  /** Rolling uploads one container at a time. Interrupted, the second upload has no index. */
  static void aggregate(String codec, String mode, File logs, String folder) throws Exception {
    Configuration conf = new Configuration();
    conf.set("yarn.nodemanager.log-aggregation.compression-type", codec);
    conf.set("yarn.nodemanager.remote-app-log-dir", folder);
    conf.set("fs.AbstractFileSystem.file.impl", "org.apache.hadoop.fs.local.RawLocalFs");
    LogAggregationIndexedFileController writer = new LogAggregationIndexedFileController();
    writer.initialize(conf, "IFile");
    boolean rolling = !mode.equals("once");
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    Path file = new Path(folder, "node1_8041");
    new File(folder).mkdirs();
    LogAggregationFileControllerContext context = new LogAggregationFileControllerContext(
        file, file.suffix(".tmp"), rolling, 3600, ApplicationId.fromString(logs.getName()),
        Collections.singletonMap(ApplicationAccessType.VIEW_APP, "hive"),
        NodeId.newInstance("node1", 8041), user);
    String[] containers = logs.list();
    Arrays.sort(containers);
    boolean interrupt = mode.equals("interrupted");
    for (int i = 0; i < containers.length; ++i) {
      if (rolling || i == 0) writer.initializeWriter(context);
      ContainerId id = ContainerId.fromString(containers[i]);
      writer.write(new LogKey(id),
          new LogValue(Collections.singletonList(logs.getParent()), id, user.getShortUserName()));
      if (interrupt && i == 1) {
        interrupt = false;
        --i;
        writer.closeWriter();
      } else if (rolling || i == containers.length - 1) {
        writer.postWrite(context);
        writer.closeWriter();
      }
    }
  }
}
