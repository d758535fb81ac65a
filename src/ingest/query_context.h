#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "src/ingest/am_context.h"
#include "src/ingest/connections.h"
#include "src/ingest/outlet.h"

namespace tezlens {

/// Decides which Hive query the client's and HiveServer2's records of one file are about. A thread
/// works for one query at a time, so a record with no query id takes that of its thread, even one
/// that comes later. What no query claims is kept by thread and hour, and bound when deriving.
class QueryContext {
 public:
  explicit QueryContext(const Outlet& outlet) : outlet_(outlet) {}

  void Add(const Record& record);
  /// A file with no query id at all is a paste, whose lines go with the DAG that `am` saw.
  void Finish(AmContext& am);

 private:
  struct Thread {
    std::string query;
    bool compiling = false;    ///< Between the lines that open and close `query`'s compilation.
    bool executed = false;     ///< A console has shown the end of `query`'s execution.
    std::string failure;       ///< The start of the last FAILED line, until the query runs again.
    std::string waiting;       ///< Records that have no query yet.
    bool waiting_run = false;  ///< They tell of a running DAG.
    std::vector<Record> waiting_dags;
    Ordinals ordinals;
    std::map<std::string, std::string> progress;  ///< The last report on each vertex.
  };

  void Open(Thread& thread, std::string_view query, const Record& record);
  /// For a record with no query id. False if it adds nothing.
  bool Continue(Thread& thread, const Record& record);
  void Close(Thread& thread);
  void Release(Thread& thread, AmContext* am);
  /// Makes a query of a failure that has no id, which gives way if a query claims the line.
  void SendFailure(const std::vector<Observation>& records) const;
  void Link(const Thread& thread, const Record& record) const;

  const Outlet& outlet_;
  std::map<std::string, Thread, std::less<>> threads_;
  std::set<std::string, std::less<>> compiled_;  ///< Queries that have logged nothing since.
  Connections connections_;
  bool saw_query_ = false;
};

}  // namespace tezlens
