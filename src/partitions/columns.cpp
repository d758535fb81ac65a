#include "src/partitions/columns.h"

#include <date/date.h>
#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "parsers/error.h"
#include "parsers/listing/partition_name.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// The largest value of an integer type, or 0 for any other type.
int64_t LargestOf(std::string_view type) {
  if (type == "int" || type == "integer") return INT32_MAX;
  if (type == "bigint" || type == "long") return INT64_MAX;
  if (type == "smallint" || type == "short") return INT16_MAX;
  if (type == "tinyint" || type == "byte") return INT8_MAX;
  return 0;
}

bool IsDate(const std::string& value) {
  int year = 0;
  int month = 0;
  int day = 0;
  static const RE2 kDate(R"((\d{4})-(\d\d?)-(\d\d?))");
  return RE2::FullMatch(value, kDate, &year, &month, &day) && (date::year(year) / month / day).ok();
}

}  // namespace

bool PartitionColumn::is_integer() const { return LargestOf(type) != 0; }

PartitionColumns ParseColumns(std::string_view text) {
  static const RE2 kColumn(R"(\s*([^\s,:/=]+)(?:(?:\s*:\s*|\s+)(\w+)(?:\([\d, ]*\))?)?\s*(?:,|$))");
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
    if (!RE2::Consume(&rest, kColumn, &column.name, &column.type)) {
      throw refuse("no NAME or NAME:TYPE at \"" + std::string(rest) + "\"");
    }
    if (!column.is_integer() && !RE2::FullMatch(column.type, kOtherType)) {
      throw refuse(column.type + " is not a type of partition column");
    }
    if (std::ranges::count(columns, column.name, &PartitionColumn::name) > 0) {
      throw refuse(column.name + " is there twice");
    }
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

std::optional<std::string> PlainInteger(std::string_view value) {
  const bool negative = value.starts_with('-');
  if (negative || value.starts_with('+')) value.remove_prefix(1);
  if (value.empty() || !std::ranges::all_of(value, IsDigit)) return std::nullopt;
  value.remove_prefix(std::min(value.find_first_not_of('0'), value.size() - 1));
  return (negative && value != "0" ? "-" : "") + std::string(value);
}

bool FitsType(const PartitionColumn& column, const std::string& value) {
  if (value == kDefaultPartition) return true;
  if (const int64_t largest = LargestOf(column.type)) {
    const std::string digits = PlainInteger(value).value_or("");
    int64_t number = 0;
    return std::from_chars(digits.data(), digits.data() + digits.size(), number).ec ==
               std::errc() &&
           number <= largest && number >= -largest - 1;
  }
  if (column.type == "float" || column.type == "double" || column.type.starts_with("decimal")) {
    static const RE2 kNumber(R"([-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|Infinity|NaN))");
    return RE2::FullMatch(value, kNumber);
  }
  return column.type != "date" || IsDate(value);
}

}  // namespace tezlens
