#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "src/ingest/container_context.h"
#include "src/ingest/observation_sink.h"

namespace tezlens {

/// Decides which application and DAG the events of one file are about.
///
/// A segment runs from one reset (framing, a new AM, a new DAG) to the next. Events with no id
/// take their segment's, and wait for it if need be. Only a segment that ends without one falls
/// back on the file's path, and failing that becomes an anonymous run.
class AmContext {
 public:
  AmContext(const ObservationSink& sink, std::string_view path);

  void Add(const Event& event);
  /// Sends on what has a scope. With `stalled`, what still waits is shown as an anonymous run until
  /// its id arrives.
  void Flush(bool stalled);
  void Finish() { EndSegment(); }

  /// Takes Hive's events that have no query id, if the file is about one DAG at most.
  bool Adopt(std::string& events, bool even_without_dag);

 private:
  /// What the segment has shown of a vertex.
  struct Seen {
    bool named = false;
    bool requested = false;
  };

  void AddMark(const Event& event);
  void AddToApplication(const Event& event);
  void AddToDag(const Event& event);
  void AddTask(const Event& event);
  /// For a line of a container's own log, which does not name it.
  void AddToOwnContainer(Event event);
  void StartFile(std::string_view path);
  void EnterApplication(const TezId& id);
  void EnterDag(const TezId& id);
  /// True for a line of making splits whose vertex has its splits already: a new DAG's.
  bool IsLate(const Event& event) const;
  void EndDag();
  void EndSegment();
  int32_t Attempt() const;
  std::string SendAnonymous(std::string events);
  void Retract();

  const ObservationSink& sink_;
  ContainerContext containers_;
  TezId container_;           ///< From the framing.
  TezId hint_;                ///< From the path.
  std::string container_id_;  ///< From either.
  std::string grep_path_;
  TezId at_;                ///< The application and DAG of the segment, as far as known.
  bool confirmed_ = false;  ///< `at_` has been named since the last reset.
  bool has_headroom_ = false;
  bool used_headroom_ = false;  ///< An anonymous run has taken `application_events_`.
  bool has_scheduler_ = false;
  bool dag_finished_ = false;

  std::string application_events_;
  std::string dag_events_;
  std::string task_events_;
  TezId task_;                                          ///< One of those in `task_events_`.
  std::optional<std::pair<std::string, Event>> query_;  ///< Waits for the DAG's id.
  std::map<std::string, Ordinals, std::less<>> ordinals_;
  std::map<int32_t, Seen> vertices_;
  std::map<std::string, int64_t, std::less<>> sized_at_;  ///< When each vertex got its count.
  std::string provisional_;
  TezId last_dag_;
  int dags_ = 0;  ///< How often the DAG changed in this file.
};

}  // namespace tezlens
