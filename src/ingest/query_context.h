#pragma once

#include <map>
#include <string>
#include <vector>

#include "src/ingest/am_context.h"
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
    std::string waiting;       ///< Records that have no query yet.
    bool waiting_run = false;  ///< They tell of a running DAG.
    std::vector<Record> waiting_dags;
    Ordinals ordinals;
    std::map<std::string, std::string> progress;  ///< The last report on each vertex.
  };

  void Open(Thread& thread, std::string_view query, const Record& record);
  void Close(Thread& thread);
  void Release(Thread& thread, AmContext* am);
  void Link(const Thread& thread, const Record& record) const;

  const Outlet& outlet_;
  std::map<std::string, Thread, std::less<>> threads_;
  bool saw_query_ = false;
};

}  // namespace tezlens
