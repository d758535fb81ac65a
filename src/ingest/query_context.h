#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "src/ingest/am_context.h"
#include "src/ingest/connections.h"
#include "src/ingest/observation_sink.h"

namespace tezlens {

/// Decides which Hive query the client's and HiveServer2's events of one file are about. A thread
/// works for one query at a time, so an event with no query id takes that of its thread, even one
/// that comes later. What no query claims is kept by thread and hour, and bound when deriving.
class QueryContext {
 public:
  explicit QueryContext(const ObservationSink& sink) : sink_(sink) {}

  void Add(const Event& event);
  /// A file with no query id at all is a paste, whose lines go with the DAG that `am` saw.
  void Finish(AmContext& am);

 private:
  struct Thread {
    std::string query;
    bool compiling = false;    ///< Between the lines that open and close `query`'s compilation.
    bool executed = false;     ///< A console has shown the end of `query`'s execution.
    std::string failure;       ///< The start of the last FAILED line, until the query runs again.
    std::string waiting;       ///< Events that have no query yet.
    bool waiting_run = false;  ///< They tell of a running DAG.
    std::vector<Event> waiting_dags;
    Ordinals ordinals;
    std::map<std::string, std::string> progress;  ///< The last report on each vertex.
  };

  using Threads = std::map<std::string, Thread, std::less<>>;

  /// True if the event's query is known without its thread's, or cannot be known.
  bool SendWithoutThread(const Event& event);
  /// True for a quoted error that the file has, or should have, in a line of its own.
  bool RepeatsError(const Event& event);
  Threads::iterator ThreadOf(const Event& event);
  /// Sends the event to its thread's query, or lets it wait for one.
  void Keep(Thread& thread, const Event& event);
  /// Notes where the event leaves its thread.
  void Advance(Threads::iterator found, const Event& event);
  void Open(Thread& thread, std::string_view query, const Event& event);
  /// For an event with no query id. False if it adds nothing.
  bool Continue(Thread& thread, const Event& event);
  void Close(Thread& thread);
  void Release(Thread& thread, AmContext* am);
  /// Makes a query of a failure that has no id, which gives way if a query claims the line.
  void SendFailure(const std::vector<Observation>& events) const;
  void Link(const Thread& thread, const Event& event) const;

  const ObservationSink& sink_;
  Threads threads_;
  std::set<std::string, std::less<>> compiled_;  ///< Queries that have logged nothing since.
  Connections connections_;
  std::string last_error_;  ///< Its start.
  bool saw_query_ = false;
};

}  // namespace tezlens
