#pragma once

#include <string>
#include <unordered_map>
#include <utility>

#include "parsers/record.h"
#include "src/store/batch.h"
#include "src/store/observation.h"
#include "src/store/scope_key.h"

namespace tezlens {

/// Where the records of one file go once their scope is known.
class Outlet {
 public:
  Outlet(std::string_view source, Batch& batch);

  /// Empties `records`.
  void Send(const std::string& scope, std::string& records, int32_t attempt = -1) const {
    batch_.Add(scope, source_, attempt, records);
    records.clear();
  }
  void Send(const std::string& scope, const Record& record) const;
  /// Tells a query that it ran a DAG. `at` is the record that shows it.
  void LinkQuery(std::string_view query_id, const TezId& dag, const Record& at) const;
  Batch& batch() const { return batch_; }

 private:
  std::string source_;
  Batch& batch_;
};

/// Numbers the identical records of one thread. They share their time, so the count starts again
/// when the time changes: a passage that was pasted twice then counts once.
class Ordinals {
 public:
  int64_t Next(const Record& record);

 private:
  int64_t time_ = kNoTime;
  std::unordered_map<uint64_t, int64_t> seen_;
};

}  // namespace tezlens
