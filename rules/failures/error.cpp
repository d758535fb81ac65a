#include "rules/failures/error.h"

#include <re2/re2.h>

#include <algorithm>
#include <memory>
#include <optional>

namespace tezlens {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kLongestLine = 600;
constexpr std::string_view kCausedBy = "Caused by: ";
constexpr std::string_view kCauseNote = "withheld) [cause: ";
constexpr std::string_view kFollowOn = "follow-on";

struct Pattern {
  const FailureCause* cause;
  const Wording* wording;
  std::unique_ptr<RE2> regex;
  std::unique_ptr<RE2> context;
};

const std::vector<Pattern>& Patterns() {
  static const std::vector<Pattern> kPatterns = [] {
    std::vector<Pattern> all;
    for (const FailureCause& cause : Causes()) {
      for (const Wording& wording : cause.wordings) {
        all.push_back({&cause, &wording, std::make_unique<RE2>(wording.regex, RE2::Latin1),
                       std::make_unique<RE2>(wording.context, RE2::Latin1)});
      }
    }
    return all;
  }();
  return kPatterns;
}

/// Without what may mislead: the rows that Hive quotes, which can hold any words,
/// and the second copy of a trace that Tez adds.
std::string WithoutQuotes(std::string_view whole) {
  static const RE2 kRow(R"((while processing (?:row|writable)(?: \(tag=\d+\))?) [^\[(\n][^\n]*)",
                        RE2::Latin1);
  static const RE2 kException(R"(\w(?:Exception|Error)\b)", RE2::Latin1);
  const std::string_view first = whole.substr(0, whole.find(", errorMessage="));
  std::string text(RE2::PartialMatch(first, kException) ? first : whole);
  // A paste whose line breaks were lost has its causes in the line of the row.
  RE2::GlobalReplace(&text, " Caused by: ", "\nCaused by: ");
  RE2::GlobalReplace(&text, kRow, R"(\1 {…})");
  return text;
}

/// Up to the bracket with which Tez closes the list that `line` stands in.
std::string_view BeforeClosingBracket(std::string_view line) {
  int depth = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    depth += line[i] == '[' ? 1 : 0;
    if (line[i] != ']' || --depth >= 0) continue;
    if (i + 1 == line.size() || line[i + 1] != ' ') return line.substr(0, i);
    depth = 0;
  }
  return line;
}

/// Where the simple name of the last exception starts that begins at or before `limit`.
size_t LastException(std::string_view line, size_t limit) {
  static const RE2 kName(
      R"((?:\b([A-Z]\w*(?:Exception|Error)|SessionNotRunning)|\.(Exception|Error)))"
      R"((?:\)?:|\(message:|\]|\s*$))",
      RE2::Latin1);
  size_t last = kNone;
  re2::StringPiece rest(line);
  for (re2::StringPiece name, plain; RE2::FindAndConsume(&rest, kName, &name, &plain);) {
    const size_t at = (name.empty() ? plain : name).data() - line.data();
    if (at > limit) break;
    last = at;
  }
  return last;
}

std::string Elided(std::string text) {
  if (text.size() <= kLongestLine) return text;
  const auto character_at = [&](size_t at) {
    while (at > 0 && (text[at] & 0xC0) == 0x80) --at;
    return at;
  };
  const size_t from = character_at(kLongestLine * 2 / 3);
  return text.replace(from, character_at(text.size() - kLongestLine / 3) - from, " … ");
}

/// The lines of `text` that `part` lies in, from their last exception before it or within it.
std::string LinesAround(std::string_view text, std::string_view part) {
  static const RE2 kWrappers(
      R"((?:Caused by: |Error: (?:Node: \S+ : )?|Error while running task \( \w+ \) : |attempt_[\d_]+:)"
      R"(|Failure while running task: ?|Container \S+ finished with diagnostics set to \[)"
      R"(|Failing this attempt\. ?|Diagnostics: |\[20[\d :.-]+\]|Execution Error, return code -?\d+ from \S+TezTask\. )+)",
      RE2::Latin1);
  const size_t at = part.data() - text.data();
  const size_t start = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
  const size_t last = at + std::max<size_t>(part.size(), 1) - 1;
  std::string_view lines = text.substr(start, text.find('\n', last) - start);
  const bool of_compiler =
      start == 0 && (lines.starts_with("SemanticException") || lines.starts_with("ParseException"));
  const size_t name =
      of_compiler ? 0 : LastException(lines.substr(0, lines.find('\n')), at - start + 1);
  re2::StringPiece rest(lines.substr(name == kNone ? 0 : name));
  if (name == kNone && !RE2::FullMatch(rest, kWrappers)) RE2::Consume(&rest, kWrappers);
  std::string message(BeforeClosingBracket(rest));
  // An earlier release stored the frames of a trace whose line breaks were lost or escaped.
  for (const std::string_view frame : {"\r", "\tat ", "\\n\\tat "})
    message.resize(std::min(message.find(frame), message.size()));
  static const RE2 kRemote(R"(^(\w+)\):)", RE2::Latin1);
  static const RE2 kSpace(R"(\s*\n\s*)", RE2::Latin1);
  RE2::Replace(&message, kRemote, R"(\1:)");
  RE2::GlobalReplace(&message, kSpace, " ");
  message.erase(message.find_last_not_of(" \r,") + 1);
  return message;
}

/// The innermost exception, or else the first line that says something.
std::string Innermost(std::string_view text) {
  static const RE2 kAnyException(
      R"((?m)^(?:[^a\n]|a[^t]|at[^ ]).*?\w(?:Exception|Error)(?:\)?:|\(message:|\]|$))",
      RE2::Latin1);
  static const RE2 kHeading(
      R"((?:Execution Error, return code -?\d+ from \S+[^.\n]\n)?)"
      R"((?:(?:Failed to execute tez graph|Dag received \[.*\] in \w+ state)\.?\n)?)",
      RE2::Latin1);
  size_t at = text.rfind(kCausedBy);
  if (re2::StringPiece first;
      at == kNone && kAnyException.Match(text, 0, text.size(), RE2::UNANCHORED, &first, 1))
    at = first.data() - text.data();
  if (at == kNone) {
    re2::StringPiece rest(text);
    RE2::Consume(&rest, kHeading);
    return LinesAround(text, (rest.empty() ? text : std::string_view(rest)).substr(0, 1));
  }
  const size_t end = std::min(text.find('\n', at), text.size());
  return LinesAround(text, text.substr(end - 1, 1));
}

struct Found {
  const Pattern* pattern;
  std::string_view match;
};

std::optional<Found> Find(std::string_view part, std::string_view whole, Wording::Strength strength,
                          const FailureCause* except) {
  for (const Pattern& pattern : Patterns()) {
    re2::StringPiece match;
    if (pattern.wording->strength == strength && pattern.cause != except &&
        pattern.regex->Match(part, 0, part.size(), RE2::UNANCHORED, &match, 1) &&
        RE2::PartialMatch(whole, *pattern.context))
      return Found{&pattern, match};
  }
  return std::nullopt;
}

/// A decisive wording, or else the innermost specific one.
std::optional<Found> FindTelling(std::string_view text, const FailureCause* except = nullptr) {
  std::optional<Found> found = Find(text, text, Wording::kDecisive, except);
  for (std::string_view outer = text; !found && !outer.empty();) {
    const size_t at = outer.rfind(kCausedBy);
    const size_t start = at == kNone ? 0 : at;
    found = Find(outer.substr(start), text, Wording::kSpecific, except);
    outer = outer.substr(0, start);
  }
  return found;
}

/// Adds `inner`, unless `message` has its words.
void AddInner(std::string& message, const std::string& inner) {
  const size_t colon = inner.find(": ");
  const std::string_view words = std::string_view(inner).substr(colon == kNone ? 0 : colon + 2);
  const bool repeated = message.find(words) != kNone || inner.find(message) != kNone;
  message = Elided(std::move(message));
  if (!repeated) message += "; caused by " + Elided(inner);
}

bool FollowsAnother(std::string_view text) {
  static const RE2 kFollowOns(
      R"(FileAlreadyExistsException|AlreadyBeingCreatedException|No lease on|Filesystem closed)"
      R"(|does not have any open files|Interrupted(?:IO)?Exception|ClosedByInterruptException)"
      R"(|was not registered and couldn't be removed|Invalid event|RejectedExecutionException)",
      RE2::Latin1);
  return RE2::PartialMatch(text, kFollowOns);
}

ErrorReading ReadWithheld(std::string_view text) {
  static const RE2 kNote(R"((.*withheld\)) \[cause: ([a-z-]+)(?:, wording (\d{1,2}))?\])",
                         RE2::Latin1);
  ErrorReading reading{.message = std::string(text)};
  std::string id;
  std::string number;
  if (!RE2::FullMatch(text, kNote, &reading.message, &id, &number)) return reading;
  reading.follows_another = id == kFollowOn;
  if (const FailureCause* cause = CauseNamed(id)) reading.cause = cause;
  if (!number.empty() && std::stoul(number) < reading.cause->wordings.size())
    reading.wording = &reading.cause->wordings[std::stoul(number)];
  return reading;
}

}  // namespace

std::string ErrorReading::Kind() const {
  if (known()) return std::string(cause->id);
  std::string_view words = message;
  if (words.starts_with("Execution Error"))
    words.remove_prefix(std::min(words.find(" from "), words.size()));
  return std::string(words.substr(0, words.find_first_of(":0123456789/'(")));
}

ErrorReading ReadError(std::string_view text) {
  if (text.empty()) return {};
  if (IsWithheld(text)) return ReadWithheld(text);
  const std::string plain = WithoutQuotes(text);
  const std::string innermost = Innermost(plain);
  std::optional<Found> found = FindTelling(plain);
  if (!found) found = Find(plain, plain, Wording::kGeneral, nullptr);
  ErrorReading reading{.message = Elided(innermost)};
  // A write whose lease another attempt took is told that its file does not exist.
  reading.follows_another =
      FollowsAnother(innermost) && (!found || found->pattern->cause->id == "missing-file");
  if (!found) return reading;
  reading.cause = found->pattern->cause;
  reading.wording = found->pattern->wording;
  if (found->match.starts_with("at ")) return reading;
  reading.message = LinesAround(plain, found->match);
  const std::optional<Found> detail =
      reading.cause->id == "am-failed" ? FindTelling(plain, reading.cause) : std::nullopt;
  const bool has_inner = plain.find(kCausedBy, found->match.data() - plain.data()) != kNone;
  AddInner(reading.message,
           detail ? LinesAround(plain, detail->match) : (has_inner ? innermost : ""));
  return reading;
}

std::string WithCause(std::string shown, const ErrorReading& reading) {
  if (shown.empty() || (!reading.known() && !reading.follows_another)) return shown;
  shown.append(" [cause: ").append(reading.known() ? reading.cause->id : kFollowOn);
  // A wording may have a remedy of its own.
  if (reading.wording != nullptr && !reading.wording->remedy.empty())
    shown += ", wording " + std::to_string(reading.wording - reading.cause->wordings.data());
  return shown + "]";
}

bool IsWithheld(std::string_view text) {
  return text.ends_with("text withheld)") ||
         (text.ends_with(']') && text.find(kCauseNote) != kNone);
}

}  // namespace tezlens
