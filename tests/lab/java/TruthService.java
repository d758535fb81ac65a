package lab;

import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.tez.dag.api.records.DAGProtos.DAGPlan;
import org.apache.tez.dag.api.records.DAGProtos.EdgePlan;
import org.apache.tez.dag.api.records.DAGProtos.VertexPlan;
import org.apache.tez.dag.app.dag.Vertex;
import org.apache.tez.dag.history.DAGHistoryEvent;
import org.apache.tez.dag.history.HistoryEvent;
import org.apache.tez.dag.history.events.DAGFinishedEvent;
import org.apache.tez.dag.history.events.DAGSubmittedEvent;
import org.apache.tez.dag.history.events.TaskAttemptFinishedEvent;
import org.apache.tez.dag.history.events.TaskAttemptStartedEvent;
import org.apache.tez.dag.history.events.VertexFinishedEvent;
import org.apache.tez.dag.history.logging.HistoryLoggingService;
import org.codehaus.jettison.json.JSONArray;
import org.codehaus.jettison.json.JSONObject;

/**
 * Writes what the AM knows of each DAG, vertex and attempt, a JSON line at a time, so that a killed
 * AM loses nothing. Tez runs one history service, so this one passes all events on to Tez's own.
 */
public final class TruthService extends HistoryLoggingService {
  private final List<HistoryLoggingService> services = new ArrayList<>();
  private OutputStream out;

  public TruthService() {
    super(TruthService.class.getName());
  }

  @Override
  protected void serviceInit(Configuration conf) throws Exception {
    String name = appContext.getApplicationID() + ".jsonl";
    out = new FileOutputStream(new File(conf.get("tez.lab.truth.dir"), name), true);
    for (Class<?> type : conf.getClasses("tez.lab.history.services")) {
      HistoryLoggingService service = (HistoryLoggingService) type.getConstructor().newInstance();
      service.setAppContext(appContext);
      service.init(conf);
      services.add(service);
    }
  }

  @Override
  protected void serviceStart() {
    services.forEach(HistoryLoggingService::start);
  }

  @Override
  protected void serviceStop() {
    services.forEach(HistoryLoggingService::stop);
  }

  @Override
  public void handle(DAGHistoryEvent event) {
    services.forEach(service -> service.handle(event));
    try {
      JSONObject facts = facts(event.getHistoryEvent());
      if (facts != null) {
        out.write((facts + "\n").getBytes(StandardCharsets.UTF_8));
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** Null for an event that says nothing of counts or times. */
  private JSONObject facts(HistoryEvent event) throws Exception {
    switch (event.getEventType()) {
      case DAG_SUBMITTED:
        return submitted((DAGSubmittedEvent) event);
      case DAG_FINISHED:
        return finished((DAGFinishedEvent) event);
      case VERTEX_FINISHED:
        return finished((VertexFinishedEvent) event);
      case TASK_ATTEMPT_STARTED:
        return started((TaskAttemptStartedEvent) event);
      case TASK_ATTEMPT_FINISHED:
        return finished((TaskAttemptFinishedEvent) event);
      default:
        return null;
    }
  }

  /** Tez 0.9 spells it getDagID, and 0.10 getDAGID. */
  private static String dagId(HistoryEvent event) throws Exception {
    for (Method method : event.getClass().getMethods()) {
      if (method.getName().equalsIgnoreCase("getDagId")) {
        return method.invoke(event).toString();
      }
    }
    throw new NoSuchMethodException("getDagId");
  }

  private JSONObject submitted(DAGSubmittedEvent event) throws Exception {
    DAGPlan plan = event.getDAGPlan();
    JSONObject planned = new JSONObject();
    for (VertexPlan vertex : plan.getVertexList()) {
      planned.put(vertex.getName(), vertex.getTaskConfig().getNumTasks());
    }
    JSONArray edges = new JSONArray();
    for (EdgePlan edge : plan.getEdgeList()) {
      edges.put(new JSONObject()
          .put("from", edge.getInputVertexName())
          .put("to", edge.getOutputVertexName())
          .put("movement", edge.getDataMovementType().name()));
    }
    return new JSONObject()
        .put("id", dagId(event))
        .put("caller_id", plan.getCallerContext().getCallerId())
        .put("submitted_ms", event.getSubmitTime())
        .put("planned_tasks", planned)
        .put("edges", edges);
  }

  private JSONObject finished(DAGFinishedEvent event) throws Exception {
    return new JSONObject()
        .put("id", dagId(event))
        .put("state", event.getState().name())
        .put("am_attempt", appContext.getApplicationAttemptId().getAttemptId())
        .put("started_ms", event.getStartTime())
        .put("finished_ms", event.getFinishTime());
  }

  private JSONObject finished(VertexFinishedEvent event) throws Exception {
    Vertex vertex = appContext.getCurrentDAG().getVertex(event.getVertexID());
    return new JSONObject()
        .put("id", vertex.getVertexId().toString())
        .put("name", vertex.getName())
        .put("tasks", vertex.getTotalTasks())
        .put("state", event.getState().name())
        .put("started_ms", event.getStartTime())
        .put("finished_ms", event.getFinishTime());
  }

  private JSONObject started(TaskAttemptStartedEvent event) throws Exception {
    return new JSONObject()
        .put("id", event.getTaskAttemptID().toString())
        .put("host", event.getNodeId().getHost())
        .put("container_id", event.getContainerId().toString())
        .put("started_ms", event.getStartTime());
  }

  private JSONObject finished(TaskAttemptFinishedEvent event) throws Exception {
    return new JSONObject()
        .put("id", event.getTaskAttemptID().toString())
        .put("state", event.getState().name())
        .put("finished_ms", event.getFinishTime());
  }
}
