import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.TreeMap;
import org.apache.tez.analyzer.plugins.CriticalPathAnalyzer;
import org.apache.tez.dag.api.TezException;
import org.apache.tez.history.parser.datamodel.DagInfo;
import org.apache.tez.history.parser.datamodel.TaskAttemptInfo;
import org.apache.tez.history.parser.datamodel.VertexInfo;
import org.codehaus.jettison.json.JSONArray;
import org.codehaus.jettison.json.JSONObject;

/**
 * Runs Tez's CriticalPathAnalyzer on many DAGs in one JVM, and writes a line of JSON for each.
 * Arguments: the file to write, then a history file and a DAG's id for each DAG.
 */
public class CriticalPaths extends CriticalPathAnalyzer {
  private DagInfo dag;

  public static void main(String[] args) throws Exception {
    try (PrintStream out = new PrintStream(args[0], "UTF-8")) {
      for (int i = 1; i < args.length; i += 2) {
        out.println(new CriticalPaths().answer(args[i], args[i + 1]));
      }
    }
  }

  @Override
  public void analyze(DagInfo parsed) throws TezException {
    dag = parsed;
    super.analyze(parsed);
  }

  private JSONObject answer(String history, String dagId) throws Exception {
    getConf().setBoolean(DRAW_SVG, false);
    try {
      run(new String[] {"--dagId=" + dagId, "--eventFileName=" + history, "--fromSimpleHistory"});
    } catch (TezException | RuntimeException error) {
      return new JSONObject().put("error", error.toString());
    }
    JSONObject answer = new JSONObject().put("steps", steps());

    Map<String, TaskAttemptInfo> attempts = new TreeMap<>();
    for (VertexInfo vertex : dag.getVertices()) {
      vertex.getTaskAttempts().forEach(each -> attempts.put(each.getTaskAttemptId(), each));
    }
    JSONArray described = new JSONArray();
    for (TaskAttemptInfo attempt : attempts.values()) {
      described.put(new JSONObject()
          .put("id", attempt.getTaskAttemptId())
          .put("container", attempt.getContainer().getId())
          .put("created", attempt.getCreationTime())
          .put("started", attempt.getStartTime())
          .put("finished", attempt.getFinishTime())
          .put("steps", stepsTo(attempt, attempts)));
    }
    return answer.put("attempts", described);
  }

  /** The path that the analyzer would find if the DAG had ended with this attempt. */
  private JSONArray stepsTo(TaskAttemptInfo attempt, Map<String, TaskAttemptInfo> attempts)
      throws Exception {
    getCriticalPath().clear();
    if (attempt.getFinishTime() > 0) {
      Method create = CriticalPathAnalyzer.class.getDeclaredMethod(
          "createCriticalPath", DagInfo.class, TaskAttemptInfo.class, long.class, Map.class);
      create.setAccessible(true);
      create.invoke(this, dag, attempt, attempt.getFinishTime(), attempts);
    }
    return steps();
  }

  private JSONArray steps() {
    JSONArray steps = new JSONArray();
    for (CriticalPathStep step : getCriticalPath()) {
      if (step.getType() == CriticalPathStep.EntityType.ATTEMPT) {
        steps.put(new JSONArray()
            .put(step.getAttempt().getTaskAttemptId()).put(step.getStartCriticalTime()));
      }
    }
    return steps;
  }
}
