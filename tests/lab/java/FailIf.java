package lab;

import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.udf.UDFType;

/** fail_if(value, condition, attempts) returns the value, or throws in a task's first attempts. */
@UDFType(deterministic = false)
public final class FailIf extends UDF {
  public Long evaluate(Long value, boolean condition, int attempts) {
    if (condition) {
      String id = MapredContext.get().getJobConf().get("mapred.task.id");
      if (Integer.parseInt(id.substring(id.lastIndexOf('_') + 1)) < attempts) {
        throw new IllegalStateException("no exchange rate for " + value);
      }
    }
    return value;
  }
}
