#include "parsers/log/outer_prefix.h"

#include <re2/re2.h>

#include <optional>

#include "parsers/log/matcher.h"
#include "parsers/log/prefix.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr size_t kLongestPrefix = 300;
/// Among so many further records, a second one with the same prefix is looked for.
constexpr int kRecordsAhead = 200;
constexpr std::string_view kAwsEvent = "EVENTS\t";

bool IsPartOfNumber(char c) { return IsDigit(c) || c == '.'; }

/// What the prefixes of one writer share: each number is a 9, and each run of spaces one space.
std::string ShapeOf(std::string_view prefix) {
  std::string shape;
  for (const char c : Trimmed(prefix)) {
    const char like = IsPartOfNumber(c) ? '9' : c;
    if ((like != '9' && like != ' ') || !shape.ends_with(like)) shape += like;
  }
  return shape;
}

/// The size of the prefix of this shape that `line` starts with, or 0. `shape` is ShapeAndGap's. An
/// empty line may have lost the gap.
size_t SizeOfShape(std::string_view line, std::string_view shape) {
  const size_t gap_at = shape.rfind('\n');
  size_t at = std::min(line.find_first_not_of(' '), line.size());
  for (const char like : shape.substr(0, gap_at)) {
    const size_t from = at;
    while (at < line.size() && (like == '9' ? IsPartOfNumber(line[at])
                                            : line[at] == like && (like == ' ' || at == from))) {
      ++at;
    }
    if (at == from) return 0;
  }
  const std::string_view gap = shape.substr(gap_at + 1);
  return line.substr(at).starts_with(gap) ? at + gap.size() : (at == line.size() ? at : 0);
}

/// The shape, a line break, and the spaces between the prefix and its line.
std::string ShapeAndGap(std::string_view prefix) {
  return ShapeOf(prefix) + '\n' + std::string(prefix.substr(prefix.find_last_not_of(" \t") + 1));
}

/// True if `prefix` opens a cell of CSV, a string of JSON or a value in Splunk's XML.
bool OpensCell(std::string_view prefix) {
  static const RE2 kOpenCell(R"((?:(?:[,;|\t]|":) ?"|<(?:v|text)\b[^>]*>)$)", RE2::Latin1);
  return (prefix.ends_with('"') || prefix.ends_with('>')) && RE2::PartialMatch(prefix, kOpenCell);
}

/// The line that Python printed as b'...', or nothing for other text.
std::optional<std::string> FromPythonBytes(std::string_view text) {
  static const RE2 kBytes(R"re(b'(.*?)(?:\\r)?(?:\\n)?'|b"(.*?)(?:\\r)?(?:\\n)?")re", RE2::Latin1);
  static const RE2 kPart(R"(([^\\]*)\\(?:x([0-9a-f]{2})|(.)))", RE2::Latin1);
  re2::StringPiece rest;
  re2::StringPiece in_double;
  if (!text.starts_with('b') || !RE2::FullMatch(text, kBytes, &rest, &in_double)) return {};
  if (rest.empty()) rest = in_double;
  std::string line;
  for (std::string plain, hex, c; RE2::Consume(&rest, kPart, &plain, &hex, &c);) {
    if (!hex.empty()) {
      line += plain + static_cast<char>(std::stoi(hex, nullptr, 16));
    } else {
      line += plain + (c == "t" ? "\t" : (c == "n" || c == "r" ? "\r" : c));
    }
  }
  return line.append(rest.data(), rest.size());
}

/// `line` without what the writer of a prefix of this shape puts behind it: the time in the AWS
/// CLI's text output, and the fields of Airflow 3.
std::string_view WithoutSuffix(std::string_view line, std::string_view shape) {
  static const RE2 kTime(R"(\t\d{13}$)", RE2::Latin1);
  static const RE2 kFields(R"re((?:: (?:source|chan)="[^"]*")+$)re", RE2::Latin1);
  const bool aws = shape.starts_with(kAwsEvent);
  re2::StringPiece found;
  if ((aws || shape.ends_with(" -")) &&
      (aws ? kTime : kFields).Match(line, 0, line.size(), RE2::UNANCHORED, &found, 1))
    line.remove_suffix(found.size());
  return line;
}

}  // namespace

size_t FindRecord(std::string_view line) {
  static const RE2 kBeeline(R"(\b(?:(?:INFO|WARN) |ERROR|DEBUG) : )", RE2::Latin1);
  line = line.substr(0, kLongestPrefix + 40);
  size_t at = HoldsTime(line) ? FindDatedRecord(line) : kNpos;
  if (re2::StringPiece found; at == kNpos && Contains(line, " : ") &&
                              kBeeline.Match(line, 0, line.size(), RE2::UNANCHORED, &found, 1)) {
    at = found.data() - line.data();
  }
  return at;
}

bool IsStamped(std::string_view line) {
  if (line.size() < 20 || line[10] != 'T' || LayoutOf(line) != Layout::kIsoDate) return false;
  const std::string_view stamp = line.substr(0, line.find(' '));
  return stamp.ends_with('Z') || stamp.find_first_of("+-", 19) != kNpos;
}

std::string_view WithoutKnownPrefix(std::string_view line) {
  static const RE2 kPrefix(
      // kubectl --prefix
      R"((?:\[pod/[^\]]+\](?: |$))?(?:)"
      // Airflow, which may relay a subtask's or a pod's lines
      R"((?:\[\d{4}-\d\d-\d\d[^\]]{9,30}\] \{+[^} ]+\}+ [A-Z]+ -(?: |$))"
      R"((?:(?:Job \d+: )?Subtask(?: [\w.-]+|:) |\[base\] )?)+|)"
      R"(\[\d{4}-\d\d-\d\d[^\]]{9,30}\] (?:INFO|WARNING|ERROR) -(?: |$)|)"
      // aws logs --output text
      R"(EVENTS\t(?:\d+\t\d{13}\t[^\t]*|\d{13})\t|)"
      // Jenkins
      R"(\[(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,:Z+-]*\](?: |$)|\d\d:\d\d:\d\d(?:  ?|$)|)"
      // syslog and journalctl
      R"((?:<\d+>)?(?:[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d[\d.]*|\[ *\d+\.\d{6}\]|\d{10}\.\d{6}))"
      R"( [\w.-]+ [^\s:]+:(?: |$)|)"
      R"(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:?\d\d) [a-z\d][\w.-]* [^\s:\[]+\[\d+\]:(?: |$)|)"
      // Docker, kubectl and the files of Kubernetes
      R"(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)(?: |$)(?:std(?:out|err) [FP](?: |$))?|)"
      R"(\d{4}-\d\d-\d\dT[\d:.]+[+-]\d{4}(?: |$))?)",
      RE2::Latin1);
  if (line.empty() || (LayoutOf(line) != Layout::kBare && !IsStamped(line)) ||
      !(line.starts_with('[') || HoldsTime(line.substr(0, 32)) || IsDigit(line.front()) ||
        line.starts_with(kAwsEvent)))
    return line;
  re2::StringPiece rest(line);
  RE2::Consume(&rest, kPrefix);
  // The log's own layout may have a zone too.
  const bool own_time = StartsDatedRecord(line) && FindRecord(rest) == kNpos;
  return own_time ? line : std::string_view(rest);
}

std::string_view RecordIn(std::string_view line) {
  line = WithoutKnownPrefix(line);
  if (StartsRecord(line)) return line;
  const size_t at = FindRecord(line);
  return at == kNpos ? std::string_view() : line.substr(at);
}

size_t OuterPrefixes::LearntPrefix(std::string_view line, std::string_view below) {
  const size_t at = FindRecord(line);
  if (at == kNpos || at == 0 || IsAlphanumeric(line[at - 1])) return 0;
  const std::string_view prefix = line.substr(0, at);
  const std::string shape = ShapeOf(prefix);
  if (learnt_.contains(shape)) return at;
  // A message that lost its line break is no prefix, nor is the log's own thread.
  if (shape.empty() || Contains(prefix, "[InputInitializer") ||
      matcher_.HoldsLiteral('\n' + std::string(prefix)))
    return 0;
  for (int records = 0; records < kRecordsAhead && !below.empty();) {
    const std::string_view next = WithoutKnownPrefix(TakeLine(below));
    if (StartsRecord(next)) break;
    const size_t other = FindRecord(next);
    if (other == kNpos) continue;
    ++records;
    if (ShapeOf(next.substr(0, other)).ends_with(shape)) {
      learnt_.insert(shape);
      return at;
    }
  }
  return learnt_shape_.empty() ? 0 : at;
}

void OuterPrefixes::Add(std::string_view line, int32_t number, std::string_view below) {
  std::string_view inner = WithoutKnownPrefix(line);
  std::string_view known = line.substr(0, line.size() - inner.size());
  std::string shape = ShapeOf(known);
  // Where the record had no such prefix, a bare time of day is its own text.
  if (in_record_ && shape == "9:9:9" && shape != known_shape_ && RecordIn(inner).empty()) {
    inner = line;
    known = {};
    shape.clear();
  }
  if (!partial_.empty() || known.ends_with("t P ") || known.ends_with("r P ")) {
    if (partial_.empty()) partial_number_ = number;
    partial_ += partial_.empty() ? std::string(known.substr(0, known.size() - 2)) + "F " : "";
    partial_ += inner;
    if (!known.ends_with(" P ")) Add(std::exchange(partial_, ""), partial_number_, below);
    return;
  }
  const std::optional<std::string> decoded =
      known.ends_with(" - ") ? FromPythonBytes(inner) : std::nullopt;
  inner = WithoutSuffix(decoded ? std::string_view(*decoded) : inner,
                        known.empty() ? known_shape_ : shape);
  const bool dated = StartsDatedRecord(inner);
  const size_t at = dated ? kNpos : FindRecord(inner);
  if (at != kNpos && OpensCell(inner.substr(0, at))) {
    in_export_ = true;
    out_.held_export = true;
    return;
  }
  size_t size = dated || learnt_shape_.empty() ? 0 : SizeOfShape(inner, learnt_shape_);
  // A prefix that is only a time looks like the start of a record, also on further lines.
  const bool starts = StartsRecord(inner);
  const bool behind_time = at != kNpos && inner.find_first_not_of("0123456789-/:.,T \t") >= at;
  const size_t learnt = starts ? (behind_time ? at : 0) : LearntPrefix(inner, below);
  if (learnt > 0 || (starts && size == 0)) {
    PutOthers();
    in_record_ = true;
    in_export_ = false;
    known_shape_ = shape;
    learnt_shape_ = learnt > 0 ? ShapeAndGap(inner.substr(0, learnt)) : "";
    width_ = known.size() + learnt;
    return Put(inner.substr(learnt), number, known);
  }
  if (in_export_) return;
  if (in_record_ && !known.empty() && shape != known_shape_) {
    // In a log with no outer prefix, it is a message's own text.
    if (width_ == 0 && !IsStamped(line)) return Put(line, number, "");
    others_.emplace_back(inner, number);
    return;
  }
  // journalctl indents the further lines of one entry.
  if (size == 0 && known.empty() && inner.size() >= width_ &&
      inner.find_first_not_of(' ') >= width_)
    size = width_;
  Put(inner.substr(size), number, known);
}

void OuterPrefixes::Put(std::string_view line, int32_t number, std::string_view prefix) {
  if (!prefix.ends_with(": ") || !Contains(line, "#01")) return out_.AddParts(line, number);
  // rsyslog writes line breaks and tabs in octal.
  std::string text(line);
  static const RE2 kBreak("(?:#015)?#012", RE2::Latin1);
  static const RE2 kTab("#011", RE2::Latin1);
  RE2::GlobalReplace(&text, kBreak, "\r");
  RE2::GlobalReplace(&text, kTab, "\t");
  out_.AddParts(text, number);
}

void OuterPrefixes::PutOthers() {
  if (!others_.empty()) out_.Add(kEndOfRecord, others_.front().second);
  for (const auto& [line, number] : std::exchange(others_, {})) out_.AddParts(line, number);
}

void OuterPrefixes::Finish() {
  if (!partial_.empty()) Add(std::exchange(partial_, ""), partial_number_, "");
  PutOthers();
}

}  // namespace tezlens
