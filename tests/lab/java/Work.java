package lab;

import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.udf.UDFType;

/**
 * work(value, microseconds) returns the value, and takes that long without using the CPU. It claims
 * not to be deterministic so that Hive neither folds it nor moves it.
 */
@UDFType(deterministic = false)
public final class Work extends UDF {
  // A sleep for each row would be too coarse, so the time is owed until it is worth one.
  private static final long SHORTEST_SLEEP_NANOS = 10_000_000;
  private static final String HOST = System.getenv("NM_HOST");
  private long owedNanos;

  public Long evaluate(Long value, long microseconds) {
    owedNanos += microseconds * 1000;
    while (owedNanos >= SHORTEST_SLEEP_NANOS && !Thread.currentThread().isInterrupted()) {
      long start = System.nanoTime();
      LockSupport.parkNanos(owedNanos);
      owedNanos -= System.nanoTime() - start;
    }
    return value;
  }

  /** The same, but `factor` times as long in the containers of one NodeManager. */
  public Long evaluate(Long value, long microseconds, String host, long factor) {
    return evaluate(value, host.equals(HOST) ? microseconds * factor : microseconds);
  }
}
