#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "parsers/listing/text_reader.h"

namespace tezlens {

struct ShownPartitions {
  /// In key order. Empty if the table has no partitions.
  std::vector<std::string> columns;
  UnreadLines unread;
};

/// Reads the saved output of SHOW PARTITIONS from spark-sql, the Hive CLI, Athena or Beeline
/// (table, csv2, tsv2), and calls `visit` with each name as the metastore spells it,
/// "year=2018/month=3". Throws Error if the file holds a failure, cut rows, or something else
/// altogether.
ShownPartitions ReadShowPartitions(const std::string& path,
                                   const std::function<void(std::string_view name)>& visit);

}  // namespace tezlens
