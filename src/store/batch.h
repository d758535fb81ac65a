#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace tezlens {

/// An input that has been read.
struct SourceRow {
  std::string name;
  int64_t fingerprint = 0;  ///< Of its records; tells apart inputs of one name, such as stdin.
  std::string stamp;        ///< InputFile::stamp. Empty unless the file was read to its end.
  bool replaces = false;    ///< It is a file, so earlier rows of this name describe its past.
  int64_t bytes = 0;
  int64_t records = 0;
  int64_t rejected = 0;
};

/// What one transaction adds to a database.
struct Batch {
  /// `records` are as PutRecord writes them.
  void Add(const std::string& scope, std::string_view source, int32_t attempt,
           std::string_view records);
  /// Takes back an anonymous run that was stored before its lines' id had arrived.
  void Retract(const std::string& scope);
  /// Takes over all of `later`, as if it had been added here, and leaves it empty.
  void Append(Batch& later);

  bool empty() const { return scopes.empty() && retracted.empty() && sources.empty(); }

  std::map<std::string, std::string> scopes;  ///< Key to blob.
  std::set<std::string> retracted;
  std::vector<SourceRow> sources;
  size_t bytes = 0;
};

}  // namespace tezlens
