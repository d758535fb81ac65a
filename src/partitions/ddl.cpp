#include "src/partitions/ddl.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <utf8.h>

#include "parsers/error.h"
#include "src/partitions/typed_value.h"

namespace tezlens {
namespace {

/// Athena's limit.
constexpr size_t kLongestStatement = 262144;

/// An identifier has no escapes but the doubled backtick, so what clients act on is refused.
std::string Identifier(const std::string& name) {
  if (!RE2::FullMatch(name, R"([^\pC;'"\\]+)") || name.find("${") != std::string::npos) {
    throw Error("cannot write the name " + name + " in DDL",
                "clients act on its quotes, ';', '${' or control characters",
                "check --table and --columns", kExitUsage);
  }
  std::string quoted = name;
  RE2::GlobalReplace(&quoted, "`", "``");
  return "`" + quoted + "`";
}

/// A quoted literal that Hive and Spark read back as `text`, and that no client splits or expands.
std::string SqlLiteral(std::string_view text) {
  std::string literal = "'";
  for (const char32_t c : utf8::utf8to32(utf8::replace_invalid(text))) {
    const auto code = static_cast<uint32_t>(c);
    // A doubled quote would be read as two literals side by side, and vanish.
    if (c == '\'' || c == '\\') literal += '\\';
    if (c < ' ' || c == 0x7F || c == '$' || c == ';') {
      literal += fmt::format("\\{:03o}", code);
    } else if ((c >= 0x80 && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
               (c >= 0x2066 && c <= 0x2069)) {
      literal += fmt::format("\\u{:04x}", code);
    } else {
      utf8::append(c, literal);
    }
  }
  return literal + "'";
}

/// Any other value is quoted, since a bare 05 would become 5 on a string column.
bool IsWrittenBare(DdlWriter::Dialect dialect, const std::string& type, const std::string& value) {
  if (dialect == DdlWriter::kAthena) return IsIntegerType(type) && value != kDefaultPartition;
  // To Hive 2, the string 'false' is true. A string column takes a bare false as that word.
  return value == "false" && (type.empty() || type == "boolean");
}

/// Joins clauses into statements that keep to both limits.
class Batcher {
 public:
  Batcher(std::string head, std::string separator, size_t batch, const DdlWriter::Sink& sink)
      : head_(std::move(head)), separator_(std::move(separator)), batch_(batch), sink_(sink) {}

  void Add(const std::string& clause) {
    if (count_ == batch_ || statement_.size() + clause.size() + 5 > kLongestStatement) Flush();
    statement_.append(count_++ == 0 ? head_ : separator_).append("\n  ").append(clause);
  }

  void Flush() {
    if (count_ > 0) sink_(statement_ + ";");
    statement_.clear();
    count_ = 0;
  }

 private:
  std::string head_;
  std::string separator_;
  size_t batch_;
  const DdlWriter::Sink& sink_;
  std::string statement_;
  size_t count_ = 0;
};

}  // namespace

std::vector<std::string> ParseTableName(const std::string& text) {
  static const RE2 kPart(R"((?:`((?:[^`]|``)+)`|([^`.]+))(\.|$))");
  std::vector<std::string> parts;
  re2::StringPiece rest(text);
  std::string quoted;
  std::string bare;
  for (std::string dot = "."; !dot.empty();) {
    if (parts.size() == 3 || !RE2::Consume(&rest, kPart, &quoted, &bare, &dot)) {
      throw Error("cannot understand --table " + text, "it is not TABLE or DATABASE.TABLE",
                  "write it as in --table sales.events", kExitUsage);
    }
    RE2::GlobalReplace(&quoted, "``", "`");
    parts.push_back(quoted + bare);
  }
  return parts;
}

DdlWriter::DdlWriter(const std::vector<std::string>& table, PartitionColumns columns,
                     Dialect dialect, size_t batch)
    : columns_(std::move(columns)), dialect_(dialect), batch_(batch) {
  for (const std::string& part : table) table_ += (table_.empty() ? "" : ".") + Identifier(part);
  for (const PartitionColumn& column : columns_) quoted_columns_.push_back(Identifier(column.name));
}

std::string DdlWriter::Spec(std::string_view name) const {
  const PartitionKey key = ParsePartitionKey(name).value();
  std::string spec = "PARTITION (";
  for (size_t i = 0; i < key.size(); ++i) {
    const std::string& value = key[i].value;
    spec += fmt::format(
        "{}{}={}", i == 0 ? "" : ", ", quoted_columns_.at(i),
        IsWrittenBare(dialect_, columns_.at(i).type, value) ? value : SqlLiteral(value));
  }
  return spec + ")";
}

void DdlWriter::Add(Location location, const std::vector<const FoundPartition*>& partitions,
                    const Sink& sink) const {
  if (dialect_ == kAthena && location.is_s3()) location.scheme = "s3";
  const std::string root = location.url() + "/";
  Batcher batcher("ALTER TABLE " + table_ + " ADD IF NOT EXISTS", "", batch_, sink);
  for (const FoundPartition* partition : partitions) {
    batcher.Add(Spec(partition->name) + " LOCATION " +
                SqlLiteral(root + std::string(partition->directory)));
  }
  batcher.Flush();
}

void DdlWriter::Drop(const std::vector<std::string_view>& names, const Sink& sink) const {
  Batcher batcher("ALTER TABLE " + table_ + " DROP IF EXISTS", ",", batch_, sink);
  for (const std::string_view name : names) batcher.Add(Spec(name));
  batcher.Flush();
}

}  // namespace tezlens
