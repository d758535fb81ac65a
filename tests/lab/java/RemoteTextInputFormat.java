package lab;

import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TextInputFormat;

/**
 * Text files with the delays of a remote store: listing a folder takes lab.list.millis, and opening
 * a file lab.open.millis.
 */
public final class RemoteTextInputFormat extends TextInputFormat {
  @Override
  protected FileStatus[] listStatus(JobConf job) throws IOException {
    sleep(job.getLong("lab.list.millis", 0) * getInputPaths(job).length);
    return super.listStatus(job);
  }

  @Override
  public RecordReader<LongWritable, Text> getRecordReader(
      InputSplit split, JobConf job, Reporter reporter) throws IOException {
    sleep(job.getLong("lab.open.millis", 0));
    return super.getRecordReader(split, job, reporter);
  }

  private static void sleep(long millis) throws InterruptedIOException {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }
}
