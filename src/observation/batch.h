#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "parsers/event/pair_list.h"

namespace tezlens {

/// An input that has been read.
struct SourceRow {
  std::string name;
  int64_t fingerprint = 0;  ///< Of its events; tells apart inputs of one name, such as stdin.
  std::string stamp;        ///< InputFile::stamp. Empty unless the file was read to its end.
  bool replaces = false;    ///< It is a file, so earlier rows of this name describe its past.
  int64_t bytes = 0;
  int64_t records = 0;
  int64_t rejected = 0;
};

/// What one transaction adds to a database.
struct Batch {
  /// `events` are as PutEvent writes them.
  void Add(const std::string& scope, std::string_view source, int32_t attempt,
           std::string_view events);
  /// Takes back an anonymous run that was stored before its lines' id had arrived.
  void Retract(const std::string& scope);
  /// Takes over all of `later`, as if it had been added here, and leaves it empty.
  void Append(Batch& later);

  size_t memory() const { return bytes + lists.bytes() + sources.size() * sizeof(SourceRow); }
  bool empty() const {
    return scopes.empty() && lists.by_id().empty() && retracted.empty() && sources.empty();
  }

  std::map<std::string, std::string> scopes;  ///< Key to blob.
  std::set<std::string> retracted;
  std::vector<SourceRow> sources;
  PairLists lists;  ///< Those that its observations refer to, unless they are stored already.
  size_t bytes = 0;
  bool merged =
      false;  ///< Its blobs come from another database, and so perhaps from older parsers.
};

}  // namespace tezlens
