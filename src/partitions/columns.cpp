#include "src/partitions/columns.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "parsers/error.h"
#include "parsers/listing/partition_name.h"
#include "src/partitions/typed_value.h"

namespace tezlens {

PartitionColumns ParseColumns(std::string_view text) {
  static const RE2 kColumn(
      R"(\s*([^\s,:/=]+)(?:(?:\s*:\s*|\s+)(\w+)(\(\s*\d{1,5}\s*(?:,\s*\d{1,2}\s*)?\))?)?\s*(?:,|$))");
  static const RE2 kOtherType("|string|varchar|char|date|timestamp|boolean|float|double|decimal");
  const std::string lower = AsciiLower(text);
  const auto refuse = [&](const std::string& cause) {
    return Error("cannot understand --columns " + std::string(text), cause,
                 "give the partition columns in order, as in --columns region,month:int",
                 kExitUsage);
  };
  PartitionColumns columns;
  for (re2::StringPiece rest(lower); !rest.empty();) {
    PartitionColumn column;
    std::string size;
    if (!RE2::Consume(&rest, kColumn, &column.name, &column.type, &size)) {
      throw refuse("no NAME or NAME:TYPE at \"" + std::string(rest) + "\"");
    }
    if (!IsIntegerType(column.type) && !RE2::FullMatch(column.type, kOtherType)) {
      throw refuse(column.type + " is not a type of partition column");
    }
    if (std::ranges::count(columns, column.name, &PartitionColumn::name) > 0) {
      throw refuse(column.name + " is there twice");
    }
    std::erase(size, ' ');
    if (!IsWholeType(column.type)) column.type += size;
    columns.push_back(std::move(column));
  }
  return columns;
}

std::string ColumnsText(const PartitionColumns& columns) {
  std::string text;
  for (const PartitionColumn& column : columns) {
    text +=
        (text.empty() ? "" : ",") + column.name + (column.type.empty() ? "" : ":" + column.type);
  }
  return text;
}

std::string_view KeyDirectories(std::string_view path) {
  size_t end = 0;
  for (size_t slash = 0; (slash = path.find('/', end)) != std::string_view::npos; end = slash + 1) {
    const size_t equals = path.find('=', end);
    if (equals == end || equals > slash || path[end] == '.') break;
  }
  return path.substr(0, end);
}

PartitionColumns InferColumns(const std::vector<std::string>& paths) {
  std::set<std::string_view> directories;
  for (const std::string& path : paths) directories.insert(KeyDirectories(path));
  directories.erase("");

  std::map<std::vector<std::string>, int64_t> votes;
  for (auto next = directories.begin(); next != directories.end();) {
    const std::string_view directory = *next++;
    if (next != directories.end() && next->starts_with(directory)) continue;
    const PartitionKey key = ParsePartitionKey(directory.substr(0, directory.size() - 1)).value();
    std::vector<std::string> names;
    for (const KeyPart& part : key) names.push_back(part.column);
    ++votes[names];
  }
  if (votes.empty()) return {};
  const auto winner = std::ranges::max_element(
      votes, {}, [](const auto& vote) { return std::pair(vote.second, vote.first.size()); });
  PartitionColumns columns;
  for (const std::string& name : winner->first) columns.push_back({name});
  return columns;
}

}  // namespace tezlens
