package lab;

import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hive.jdbc.HiveDriver;

/** A function that uses a jar which HiveServer2 has and the containers lack. */
public final class NeedsJdbc extends UDF {
  public Long evaluate(Long value) {
    return value + new HiveDriver().getMajorVersion();
  }
}
