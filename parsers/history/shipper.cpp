#include "parsers/history/shipper.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "parsers/history/json.h"
#include "parsers/log/prefix.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// What follows the opening quote of a shipper's message, or nothing for another line.
std::optional<std::string_view> RawMessage(std::string_view line) {
  // Docker and Fluent Bit call it "log".
  static const RE2 kKey(R"re([ \t]*\{.*?"(?:message|log)"\s*:\s*")re", RE2::Latin1);
  if (!Trimmed(line).starts_with('{') || StartsRecord(line)) return std::nullopt;
  re2::StringPiece rest(line);
  if (!RE2::Consume(&rest, kKey)) return std::nullopt;
  return std::string_view(rest);
}

std::string_view FirstText(const JsonValue& event, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (!event[key].Text().empty()) return event[key].Text();
  }
  return {};
}

/// The prefix of a record that the shipper took apart. Its thread tells whose line it is.
std::string RestoredPrefix(const JsonValue& event) {
  const std::string_view thread =
      FirstText(event, {"thread", "thread_name", "threadName", "process.thread.name"});
  if (thread.empty()) return "";
  const std::string_view time = FirstText(event, {"@timestamp", "timestamp", "time"});
  if (LayoutOf(time) != Layout::kIsoDate) return fmt::format("INFO [{}]: ", thread);
  const bool has_fraction = time.size() >= 23 && (time[19] == '.' || time[19] == ',');
  return fmt::format("{} INFO [{}]: ", time.substr(0, has_fraction ? 23 : 19), thread);
}

/// The file that the line was read from, if its path names an application.
std::string_view ApplicationFile(const JsonValue& event) {
  std::string_view path = event["log"]["file"]["path"].Text();
  if (path.empty()) path = FirstText(event, {"log.file.path", "path", "source", "file"});
  return TezId::InPath(path).has_application() && !Contains(path, "\n") ? path : "";
}

}  // namespace

bool ShipsRecord(std::string_view text) {
  if (!text.starts_with('{')) return false;
  const std::optional<std::string_view> message = RawMessage(TakeLine(text));
  return message && StartsRecord(*message);
}

std::optional<RepairedText> UnwrapShipped(std::string_view block) {
  bool shipped = false;
  for (std::string_view rest = block; !rest.empty() && !shipped;)
    shipped = RawMessage(TakeLine(rest)).has_value();
  if (!shipped) return std::nullopt;
  RepairedText out;
  std::string file;
  for (int32_t number = 0; !block.empty(); ++number) {
    const bool whole = Contains(block, "\n");
    const std::string_view line = TakeLine(block);
    if (!RawMessage(line)) {
      out.Add(line, number);
      if (!whole) out.text.pop_back();
      continue;
    }
    const ParsedJson parsed(line);
    const JsonValue& event = parsed.root();
    // A line that was cut may end inside a number.
    if (!event) out.unreadable.push_back(number);
    if (const std::string_view path = ApplicationFile(event); !path.empty() && path != file) {
      file = path;
      out.Add(std::string(kGrepFileMark) + file, number);
    }
    const std::string_view message = FirstText(event, {"message", "log"});
    const std::string text =
        (StartsRecord(message) ? "" : RestoredPrefix(event)) + std::string(message);
    std::string_view rest = text;
    do {
      out.Add(TakeLine(rest), number);
    } while (!rest.empty());
  }
  return out;
}

}  // namespace tezlens
