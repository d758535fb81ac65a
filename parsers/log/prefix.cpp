#include "parsers/log/prefix.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr std::array<std::string_view, 6> kLevels = {"INFO",  "DEBUG", "WARN",
                                                     "ERROR", "TRACE", "FATAL"};

/// True if `text` starts like `shape`, in which 9 is any digit and _ any character.
inline bool HasShape(std::string_view text, std::string_view shape) {
  if (text.size() < shape.size()) return false;
#pragma GCC unroll 20
  for (size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == '9' ? !IsDigit(text[i]) : shape[i] != '_' && shape[i] != text[i]) return false;
  }
  return true;
}

bool StartsWithIsoDate(std::string_view text) { return HasShape(text, "9999-99-99_99:99:99"); }

bool StartsWithLevel(std::string_view text) {
  if (text.size() < 4 || text[1] < 'A' || text[1] > 'Z') return false;
  return std::ranges::any_of(kLevels, [&](std::string_view level) {
    return text[0] == level[0] && text.starts_with(level) &&
           (text.size() == level.size() || IsSpace(text[level.size()]) ||
            text[level.size()] == ']');
  });
}

inline int Digits(std::string_view text, size_t at, size_t count) {
  int number = 0;
#pragma GCC unroll 4
  for (size_t i = at; i < at + count; ++i) number = number * 10 + (text[i] - '0');
  return number;
}

/// `text` starts at the month, and has the shape 99_99_99:99:99.
int64_t Milliseconds(int year, std::string_view text) {
  namespace chrono = std::chrono;
  const auto date = chrono::year(year) / Digits(text, 0, 2) / Digits(text, 3, 2);
  if (!date.ok() || year < 1970) return kNoTime;
  const auto time = chrono::sys_days(date) + chrono::hours(Digits(text, 6, 2)) +
                    chrono::minutes(Digits(text, 9, 2)) + chrono::seconds(Digits(text, 12, 2));
  const int fraction = HasShape(text.substr(14), "_999") ? Digits(text, 15, 3) : 0;
  return chrono::milliseconds(time.time_since_epoch()).count() + fraction;
}

/// The first text in brackets that is not the level. Thread names may hold brackets of their own,
/// and a trimmed line may have lost the closing one.
std::string_view BracketedThread(std::string_view text) {
  size_t open = text.find('[');
  if (open != kNpos && StartsWithLevel(text.substr(open + 1))) open = text.find('[', open + 1);
  if (open == kNpos) return {};
  text.remove_prefix(open + 1);
  size_t close = text.find(']');
  for (size_t inner = text.find('['); inner < close && close != kNpos;) {
    inner = text.find('[', inner + 1);
    close = text.find(']', close + 1);
  }
  return text.substr(0, close != kNpos ? close : text.find('|'));
}

std::string_view Attribute(std::string_view text, std::string_view opening) {
  const size_t at = text.find(opening);
  if (at == kNpos) return {};
  text.remove_prefix(at + opening.size());
  return text.substr(0, text.find('"'));
}

bool HoldsBracketedLevel(std::string_view text) {
  for (size_t at = 0; (at = text.find('[', at)) != kNpos;) {
    if (StartsWithLevel(text.substr(++at))) return true;
  }
  return false;
}

const RE2& DatedRecord() {
  static const RE2 kStart(
      R"((?:\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:[,.]\d{3})?(?:[+-]\d{4})?|\d\d/\d\d/\d\d \d\d:\d\d:\d\d))"
      R"(:? +(?:\[[^\]]+\]:? +)?\[?(?:INFO|DEBUG|WARN|ERROR|TRACE|FATAL)\b|<\d{2,3}>1 \d{4}-\d\d-\d\dT)",
      RE2::Latin1);
  return kStart;
}

}  // namespace

Layout LayoutOf(std::string_view text) {
  if (StartsWithIsoDate(text)) return Layout::kIsoDate;
  if (HasShape(text, "99/99/99 99:99:99")) return Layout::kShortDate;
  if (HasShape(text, "<99>1 9") || HasShape(text, "<999>1 9")) return Layout::kRfc5424;
  if (StartsWithLevel(text.substr(text.starts_with('[') || text.starts_with(' ') ? 1 : 0)) ||
      HasShape(text, "99:99:99_999 ") || text.starts_with("[InputInitializer") ||
      text.starts_with("[App Shared Pool") || text.starts_with("[Dispatcher thread")) {
    return Layout::kTimeless;
  }
  size_t digits = 0;
  while (digits < text.size() && IsDigit(text[digits])) ++digits;
  if (digits == 0 || !text.substr(digits).starts_with(" [")) return Layout::kBare;
  const std::string_view thread = BracketedThread(text.substr(0, 200));
  if (thread.empty()) return Layout::kBare;
  const size_t level =
      std::min<size_t>(thread.data() + thread.size() + 2 - text.data(), text.size());
  return StartsWithLevel(text.substr(level)) ? Layout::kElapsed : Layout::kBare;
}

Prefix ParsePrefix(std::string_view text, bool with_thread) {
  Prefix prefix{.layout = LayoutOf(text)};
  if (prefix.layout == Layout::kRfc5424) {
    const std::string_view time = text.substr(text.find(' ') + 1);
    if (StartsWithIsoDate(time)) prefix.time = Milliseconds(Digits(time, 0, 4), time.substr(5));
    if (with_thread) prefix.thread = Attribute(text, " thread=\"");
    prefix.query_id = Attribute(text, " queryId=\"");
    return prefix;
  }
  if (prefix.layout == Layout::kIsoDate) {
    prefix.time = Milliseconds(Digits(text, 0, 4), text.substr(5));
  } else if (prefix.layout == Layout::kShortDate) {
    prefix.time = Milliseconds(2000 + Digits(text, 0, 2), text.substr(3));
  }
  if (!with_thread) return prefix;
  // A layout of the user's own may start with anything, and still name the initializer's thread.
  const size_t from = prefix.layout == Layout::kBare ? text.find("[InputInitializer") : 0;
  if (from != kNpos) prefix.thread = BracketedThread(text.substr(from));
  return prefix;
}

bool EndsPrefix(std::string_view text) {
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  if (text.empty() || text.ends_with(':') || text.ends_with(" -") || text.ends_with(']') ||
      text.ends_with('|')) {
    return true;
  }
  const std::string_view last_word = text.substr(text.rfind(' ') + 1);
  return Contains(last_word, ".java:") || HasShape(last_word, "99:99:99") ||
         std::ranges::find(kLevels, last_word) != kLevels.end();
}

bool StartsRecord(std::string_view text) {
  // YARN quotes the end of a task's stderr, whose lines have a date, inside an error.
  if (text.size() > 20 && text[19] == ' ' &&
      (text.substr(20).starts_with("Starting to run new task") ||
       text.substr(20).starts_with("Completed running task")))
    return false;
  return LayoutOf(text) != Layout::kBare || text.starts_with(kEndOfFileMark) ||
         text.starts_with("LogType:") || text.starts_with("Container: container_") ||
         text.starts_with("{\"entity") || text.starts_with(kGrepFileMark);
}

bool StartsDatedRecord(std::string_view text) {
  re2::StringPiece rest(text.substr(0, 300));
  return LayoutOf(text) >= Layout::kShortDate && RE2::Consume(&rest, DatedRecord());
}

size_t FindDatedRecord(std::string_view line) {
  re2::StringPiece found;
  return DatedRecord().Match(line, 0, line.size(), RE2::UNANCHORED, &found, 1)
             ? found.data() - line.data()
             : kNpos;
}

bool QuotesQuery(std::string_view line) {
  return std::ranges::any_of(std::array{"Compiling command", "Executing command",
                                        "Starting command", "Parsing command", "Running DAG: "},
                             [&](std::string_view message) { return Contains(line, message); });
}

bool HoldsTime(std::string_view text) {
  for (size_t at = 0; (at = text.find(':', at)) != kNpos; ++at) {
    if (HasShape(text.substr(at), ":99:")) return true;
  }
  return false;
}

size_t FindGluedRecord(std::string_view line) {
  static const RE2 kStart(
      R"((?:\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d[,.]\d{3}|\d\d/\d\d/\d\d \d\d:\d\d:\d\d) +\[?)"
      R"((?:INFO|DEBUG|WARN|ERROR|TRACE|FATAL)\b|\[(?:INFO|DEBUG|WARN|ERROR|TRACE|FATAL)\] )",
      RE2::Latin1);
  // The search starts after the line's own level.
  const Layout layout = LayoutOf(line);
  const size_t from = layout == Layout::kBare ? 1 : 26;
  if (from > line.size() || layout == Layout::kRfc5424) return kNpos;
  if (!HoldsTime(line.substr(from)) && !HoldsBracketedLevel(line.substr(from))) return kNpos;
  re2::StringPiece found;
  if (!kStart.Match({line.data(), line.size()}, from, line.size(), RE2::UNANCHORED, &found, 1))
    return kNpos;
  return found.data() - line.data();
}

}  // namespace tezlens
