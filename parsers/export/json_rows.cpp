#include "parsers/export/json_rows.h"

#include <rapidjson/reader.h>
#include <re2/re2.h>

#include <utility>
#include <vector>

#include "parsers/log/prefix.h"

namespace tezlens {
namespace {

constexpr size_t kDeepest = 64;
constexpr size_t kLongestName = 200;
/// Docker splits lines into rows of this size.
constexpr size_t kDockerChunk = 16 << 10;

/// RapidJSON's view of the text.
class Characters {
 public:
  using Ch = char;

  explicit Characters(ExportText& text) : text_(text) {}

  char Peek() { return text_.AtEnd() ? '\0' : text_.ahead().front(); }
  char Take() {
    if (text_.AtEnd()) return '\0';
    if (++taken_ - last_value_ > kMaxRowBytes) throw text_.TooLong();
    const char c = text_.ahead().front();
    text_.Skip(1);
    return c;
  }
  size_t Tell() const { return taken_; }
  /// The line of the value that was just read.
  int64_t EndValue() {
    last_value_ = taken_;
    return text_.line();
  }

  // Only parsing in place writes.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*unused*/) {}
  static size_t PutEnd(char* /*unused*/) { return 0; }

 private:
  ExportText& text_;
  size_t taken_ = 0;
  size_t last_value_ = 0;
};

class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
 public:
  Handler(Characters& characters, const RowVisitor& visit, std::string& text_name)
      : characters_(characters), visit_(visit), text_name_(text_name) {}

  bool StartObject() { return Open(false); }
  bool StartArray() { return Open(true); }
  bool EndObject(rapidjson::SizeType /*size*/) { return Close(); }
  bool EndArray(rapidjson::SizeType /*size*/) { return Close(); }
  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    levels_.back().key.assign(text, std::min<size_t>(size, kLongestName));
    return true;
  }
  /// Numbers come here too.
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view value(text, size);
    const int64_t line = characters_.EndValue();
    if (levels_.empty()) return false;
    if (levels_.size() == 1 && levels_.back().is_list) {
      visit_({.text = std::string(value), .line = line});
      return true;
    }
    Item& item = items_.back();
    const std::string name = NextName();
    if (name == "field") item.field = value.substr(0, kLongestName);
    if (name == "value") item.value = {std::string(value), line};
    Set(item, name, value, line);
    return true;
  }

 private:
  struct Level {
    bool is_list = false;
    bool is_item = false;
    std::string path;  ///< From its item.
    std::string key;
    size_t count = 0;
  };

  /// The whole value, or an item of a list.
  struct Item {
    RowFields fields;
    bool holds_events = false;
    /// Logs Insights writes each field as {"field": NAME, "value": TEXT}.
    std::string field;
    std::optional<std::pair<std::string, int64_t>> value;
  };

  std::string NextName() {
    Level& level = levels_.back();
    if (level.is_list) return level.is_item ? std::to_string(level.count++) : level.path;
    return level.path.empty() ? level.key : level.path + '.' + level.key;
  }

  void Set(Item& item, const std::string& name, std::string_view value, int64_t line) {
    Role role = RoleOf(name);
    if (role == Role::kText) has_known_name_ = true;
    if (role == Role::kOther && !has_known_name_ && name != "value") {
      // Under another name, the log's text is known by its first record.
      if (text_name_.empty() && StartsDatedRecord(value)) text_name_ = name;
      if (!name.empty() && name == text_name_) role = Role::kText;
    }
    item.fields.Set(role, value, line);
  }

  bool Open(bool is_list) {
    characters_.EndValue();
    const bool is_item = levels_.empty() || levels_.back().is_list;
    levels_.push_back({is_list, is_item, is_item ? "" : NextName()});
    if (is_item) items_.emplace_back();
    return levels_.size() <= kDeepest;
  }

  bool Close() {
    const bool is_item = levels_.back().is_item;
    levels_.pop_back();
    if (!is_item) return true;
    Item item = std::move(items_.back());
    items_.pop_back();
    if (!item.field.empty() && item.value && !items_.empty()) {
      Set(items_.back(), item.field, item.value->first, item.value->second);
      return true;
    }
    std::optional<ExportRow> row = item.fields.Take();
    if (!items_.empty()) items_.back().holds_events |= item.holds_events || row;
    // A reply may have a message of its own.
    if (!row || (item.holds_events && !StartsRecord(row->text))) return true;
    row->partial = row->text.size() == kDockerChunk && !row->text.ends_with('\n');
    visit_(std::move(*row));
    return true;
  }

  Characters& characters_;
  const RowVisitor& visit_;
  std::string& text_name_;
  std::vector<Level> levels_;
  std::vector<Item> items_;
  bool has_known_name_ = false;
};

}  // namespace

bool OpensJsonRows(std::string_view text) {
  static const RE2 kOpening(R"([ \t]*(?:\[\s*){0,3}(?:\{\s*"|\[\s*"|\[\s*\[\s*\d))", RE2::Latin1);
  re2::StringPiece rest(text.substr(0, 256));
  return RE2::Consume(&rest, kOpening);
}

bool ReadJsonRows(ExportText& text, const RowVisitor& visit) {
  constexpr unsigned kFlags = rapidjson::kParseStopWhenDoneFlag |
                              rapidjson::kParseNumbersAsStringsFlag |
                              rapidjson::kParseTrailingCommasFlag;
  Characters characters(text);
  Handler handler(characters, visit, text.text_key());
  return !rapidjson::Reader().Parse<kFlags>(characters, handler).IsError();
}

}  // namespace tezlens
