#include "parsers/listing/show_partitions.h"

#include <re2/re2.h>

#include <algorithm>

#include "parsers/error.h"
#include "parsers/listing/partition_name.h"

namespace tezlens {
namespace {

constexpr const char* kShowPartitionsRemedy =
    "save it again: beeline --outputformat=tsv2 -e 'SHOW PARTITIONS db.table' > known.txt";

/// A row without the bars, quotes or NUL bytes around it. A value can hold bars of its own.
std::string_view Cell(std::string_view row) {
  row = WithoutLeadingBlanks(row);
  const std::string_view framed = WithoutTrailingBlanks(row);
  // The opening NUL is gone if it was the file's first byte.
  if (framed.ends_with('\0')) {
    const std::string_view opened = framed.substr(0, framed.size() - 1);
    return opened.substr(opened.starts_with('\0') ? 1 : 0);
  }
  if (framed.size() < 2 || framed.front() != framed.back()) {
    return row.substr(0, row.find_last_not_of('\t') + 1);
  }
  const std::string_view inner = framed.substr(1, framed.size() - 2);
  if (framed.front() == '|') return WithoutLeadingBlanks(WithoutTrailingBlanks(inner));
  return framed.front() == '"' ? inner : row;
}

/// Settings and log lines hold '=' too, but not after something that could be a column.
std::optional<PartitionKey> KeyOf(std::string_view cell) {
  std::optional<PartitionKey> key = ParsePartitionKey(cell);
  const auto odd = [](const KeyPart& part) {
    return part.column.find_first_of(" \t.:|\"") != std::string::npos;
  };
  if (key && std::ranges::any_of(*key, odd)) return std::nullopt;
  return key;
}

/// The line without Beeline's prompt, or the file name and line number that grep adds.
std::string_view WithoutPrefix(std::string_view line) {
  static const RE2 kPrefix(
      R"((?:[^\s=|]*:)?(?:\d+: jdbc:\S*|[. ]+|[\w-]+(?: \(\w+\))?)> |[^\s=|]*:)", RE2::Latin1);
  re2::StringPiece rest(line);
  RE2::Consume(&rest, kPrefix);
  return {rest.data(), rest.size()};
}

class Reader {
 public:
  explicit Reader(const std::function<void(std::string_view)>& visit) : visit_(visit) {}

  void Read(TextReader& text) {
    while (const std::optional<std::string_view> line = text.NextLine()) {
      std::string_view row = *line;
      std::optional<PartitionKey> key = KeyOf(Cell(row));
      if (!key) key = KeyOf(Cell(row = WithoutPrefix(row)));
      // Spark's show() cuts a cell to 20 characters.
      if (row.starts_with('|') && row.ends_with("...|") && row.size() == 22) {
        throw Error("cannot use " + text.position(), "the name is cut short",
                    kShowPartitionsRemedy);
      }
      if (key) {
        TakeKey(text, *key);
      } else {
        TakeOther(text, *line, WithoutTrailingBlanks(Cell(row)));
      }
    }
  }

  ShownPartitions Finish(const std::string& path) {
    if (shown_.columns.empty() && shown_.unread.count > 0 && !framed_) {
      throw Error(
          path + " is not the output of SHOW PARTITIONS",
          "no line is a name such as year=2018/month=3; the first is " + shown_.unread.first,
          kShowPartitionsRemedy);
    }
    return shown_;
  }

 private:
  void TakeKey(const TextReader& text, const PartitionKey& key) {
    if (shown_.columns.empty()) {
      for (const KeyPart& part : key) shown_.columns.push_back(part.column);
      first_name_ = PartitionName(key);
    }
    if (!std::ranges::equal(key, shown_.columns, {}, &KeyPart::column)) {
      throw Error("cannot use " + text.position(),
                  PartitionName(key) + " has other columns than " + first_name_,
                  "give the whole partition list of one table, and nothing else");
    }
    visit_(PartitionName(key));
  }

  void TakeOther(const TextReader& text, std::string_view line, std::string_view cell) {
    static const RE2 kFailure(
        R"(^(?:FAILED: |Error: |Error in query|\[[A-Z_.]+\] .*|only showing top \d+ row))");
    static const RE2 kFrame(R"(partition|OK|Time taken: .*|(?:No|[\d,]+) rows? selected.*|[-+]+)");
    if (RE2::PartialMatch(line, kFailure) && !line.starts_with("[INFO]") &&
        !line.starts_with("[WARN")) {
      throw Error("the partition list failed or is incomplete",
                  text.position() + ": " + std::string(line.substr(0, 200)), kShowPartitionsRemedy);
    }
    if (RE2::FullMatch(cell, kFrame)) {
      framed_ = true;
    } else if (!cell.empty()) {
      shown_.unread.Add(text, line);
    }
  }

  const std::function<void(std::string_view)>& visit_;
  ShownPartitions shown_;
  std::string first_name_;
  bool framed_ = false;  ///< A header or footer shows that the command ran, even with no rows.
};

}  // namespace

ShownPartitions ReadShowPartitions(const std::string& path,
                                   const std::function<void(std::string_view name)>& visit) {
  Reader reader(visit);
  ForEachText(path, [&](TextReader& text) { reader.Read(text); });
  return reader.Finish(path);
}

}  // namespace tezlens
