#include "parsers/scan/repair.h"

#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <set>

#include "parsers/export/shipper.h"
#include "parsers/log/outer_prefix.h"
#include "parsers/log/prefix.h"
#include "parsers/log/unwrap.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr size_t kAlwaysRepaired = 4 << 10;
constexpr size_t kSeenWhole = 64 << 10;
constexpr size_t kSample = 4 << 10;
constexpr size_t kFirstLines = 3;
constexpr std::string_view kYarnFrames[] = {"Log", kEndOfFileMark, "Container: ", "====", "****"};

bool HasInvisibleBytes(std::string_view text) {
  return Contains(text, "\x1b") || Contains(text, "\xc2\xa0") || Contains(text, "\xef\xbb\xbf");
}

std::string WithoutInvisibleBytes(std::string_view block) {
  std::string text(block);
  static const RE2 kInvisible(R"(\x1b\[[0-9;?]*[A-Za-z]|\xef\xbb\xbf)", RE2::Latin1);
  static const RE2 kNoBreakSpace(R"(\xc2\xa0)", RE2::Latin1);
  RE2::GlobalReplace(&text, kInvisible, "");
  RE2::GlobalReplace(&text, kNoBreakSpace, " ");
  return text;
}

/// True for a line that `yarn logs` puts between two files.
bool IsYarnFrame(std::string_view line) {
  return std::ranges::any_of(kYarnFrames, [&](auto start) { return line.starts_with(start); });
}

/// Takes off the indent that tickets and Markdown give a pasted log, and a mail client's quote
/// marks. A record's further lines lose only what its first line had, since SQL has both too.
class Quoting {
 public:
  std::string_view Strip(std::string_view line) {
    const size_t size = std::min(line.find_first_not_of(" \t>"), line.size());
    if (StartsRecord(WithoutKnownPrefix(line.substr(size)))) {
      lead_ = line.substr(0, size);
      return line.substr(size);
    }
    if (lead_ && line.starts_with(*lead_)) return line.substr(lead_->size());
    if (lead_ && !lead_->starts_with('>')) return line;
    while (line.starts_with('>')) line.remove_prefix(line.starts_with("> ") ? 2 : 1);
    return line;
  }

 private:
  std::optional<std::string_view> lead_;
};

/// Takes off the file name and line number that grep put before each line.
class GrepPrefixes {
 public:
  std::string_view Strip(std::string_view line, int32_t number, RepairedText& out) {
    // With -n and several files, with -n alone, and with several files alone.
    static const RE2 kMatch(R"(((?:[A-Z]:)?[^:]+):\d+:|\d+[:-]|((?:[A-Z]:)?[^:]+):)", RE2::Latin1);
    static const RE2 kContext(R"(-(?:\d+-)?)");
    // Most lines have a colon, so a prefix is believed only from the start of the text, or once a
    // record has followed one.
    if (line.empty() || StartsRecord(line) || (!seen_ && number > kLongestTitle)) return line;
    if (seen_ && line == "--") return kEndOfRecord;
    if (WithoutKnownPrefix(line).size() < line.size()) return line;
    re2::StringPiece rest(line.data(), line.size());
    if (!path_.empty() && line.starts_with(path_ + "-")) {
      rest.remove_prefix(path_.size());
      RE2::Consume(&rest, kContext);
      return {rest.data(), rest.size()};
    }
    // A line's own digits and colons are not taken for a longer form of the last prefix.
    static const RE2 kNumber(R"(\d+:)");
    if (seen_ && path_.empty() && RE2::Consume(&rest, kNumber)) return {rest.data(), rest.size()};
    if (path_alone_ && line.starts_with(path_ + ":")) return line.substr(path_.size() + 1);
    if (!IsDigit(line.front()) && !(seen_ || number == 0 ? Contains(line, ":") : HidesRecord(line)))
      return line;
    std::string numbered;
    std::string plain;
    if (!RE2::Consume(&rest, kMatch, &numbered, &plain)) return line;
    const std::string_view inner(rest.data(), rest.size());
    const std::string path = numbered + plain;
    static const RE2 kClock(R"(\b(?:\d+T)?\d\d:\d\d:\d\d)");
    const bool is_numbered =
        plain.empty() && !Contains(path, " ") && !path.starts_with('\t') &&
        !RE2::PartialMatch(line.substr(0, line.size() - inner.size() + 2), kClock);
    if (!StartsRecord(WithoutKnownPrefix(inner)) && !(seen_ && path == path_) &&
        !(is_numbered && (seen_ || number == 0))) {
      return line;
    }
    seen_ = true;
    if (path != path_) out.Add(std::string(kGrepFileMark) + path, number);
    path_ = path;
    path_alone_ = !plain.empty();
    return inner;
  }

 private:
  static constexpr int kLongestTitle = 200;

  /// True if a record starts behind a colon that may end a drive, a path and a number.
  static bool HidesRecord(std::string_view line) {
    for (size_t colons = 0, at = 0; colons < 3 && (at = line.find(':', at)) != kNpos; ++colons) {
      if (StartsRecord(WithoutKnownPrefix(line.substr(++at)))) return true;
    }
    return false;
  }

  bool seen_ = false;
  bool path_alone_ = false;
  std::string path_;
};

/// `cut` and `less -S` end all long lines at one column, where 890 may read as 89. If that seems to
/// have happened, those lines lose their last word, and are rejected if they need it.
RepairedText WithoutCutWords(RepairedText in) {
  size_t width = 0;
  for (std::string_view rest = in.text; !rest.empty();)
    width = std::max(width, TakeLine(rest).size());
  std::set<std::string> wordings;
  size_t full = 0;
  for (std::string_view rest = in.text; !rest.empty();) {
    const std::string_view line = TakeLine(rest);
    if (line.size() < width || !StartsRecord(line) || !(rest.empty() || StartsRecord(rest)))
      continue;
    std::string letters;
    std::ranges::copy_if(line, std::back_inserter(letters),
                         [](char c) { return IsAlphanumeric(c) && !IsDigit(c); });
    if (wordings.size() < 3) wordings.insert(std::move(letters));
    ++full;
  }
  if (wordings.size() < 3 || full * 8 < in.lines.size()) return in;
  RepairedText out;
  std::string_view rest = in.text;
  for (const int32_t number : in.lines) {
    const std::string_view line = TakeLine(rest);
    out.Add(line.size() == width ? line.substr(0, line.rfind(' ')) : line, number);
  }
  return out;
}

RepairedText SplitGlued(const RepairedText& in) {
  RepairedText out = RepairedText::WithRoomFor(in.text);
  std::string_view rest = in.text;
  for (const int32_t number : in.lines) {
    std::string_view line = TakeLine(rest);
    if (line.starts_with('{')) {
      out.Add(line, number);
      continue;
    }
    for (size_t cut = 0; (cut = FindGluedRecord(line)) != kNpos; line.remove_prefix(cut)) {
      if (!Trimmed(line.substr(0, cut)).empty()) out.Add(line.substr(0, cut), number);
    }
    out.Add(line, number);
  }
  return out;
}

RepairedText RepairPasted(std::string_view block, MessageMatcher& matcher, Margin margin) {
  std::string cleaned;
  const std::string_view text =
      HasInvisibleBytes(block) ? (cleaned = WithoutInvisibleBytes(block)) : block;
  RepairedText lines = RepairedText::WithRoomFor(text);
  Quoting quoting;
  GrepPrefixes grep;
  OuterPrefixes outer(matcher, lines);
  int32_t number = 0;
  for (std::string_view rest = text; !rest.empty() || number == 0; ++number) {
    std::string_view line = TakeLine(rest);
    while (line.ends_with('\r')) line.remove_suffix(1);
    outer.Add(grep.Strip(quoting.Strip(line), number, lines), number, rest);
  }
  outer.Finish();
  const bool held_export = lines.held_export;
  RepairedText result = UnwrapMessages(
      SplitGlued(WithoutCutWords(UnwrapAtMargin(std::move(lines), margin))), matcher);
  result.held_export = held_export;
  if (!block.ends_with('\n') && !result.text.empty()) result.text.pop_back();
  return result;
}

bool HoldsOddLines(std::string_view sample, bool whole) {
  size_t lines = 0;
  size_t odd = 0;
  while (!sample.empty()) {
    const std::string_view line = TakeLine(sample);
    if (line.empty() || line.front() == '\t' || line.starts_with("{\"entity")) continue;
    const bool dated = LayoutOf(line) == Layout::kIsoDate;
    if (!dated && !whole && IsYarnFrame(line)) continue;
    ++lines;
    if (lines <= kFirstLines && dated && !StartsDatedRecord(line) && FindRecord(line) != kNpos)
      return true;  // Its time is an outer prefix.
    if (!dated || IsStamped(line) ||
        (lines == 1 && line.size() > 1000 && FindGluedRecord(line) != kNpos)) {
      ++odd;
    }
  }
  return whole ? odd > 0 : odd * 4 > lines;
}

/// `yarn logs` also prints scripts, listings and programs' output, which have no records and so
/// look odd. True if the odd lines of `head` may be such, and the next log in `block` is intact.
bool IsBetweenLogs(std::string_view head, std::string_view block) {
  for (std::string_view rest = head; !rest.empty();) {
    const std::string_view line = TakeLine(rest);
    const bool has_level = Contains(line, "INFO ") || Contains(line, "INFO]");
    if (has_level && (!StartsDatedRecord(line) || IsStamped(line))) return false;
  }
  constexpr std::string_view kOpening = "\nLogContents:\n";
  for (size_t at = 0; (at = block.find(kOpening, at)) != kNpos;) {
    const std::string_view log = block.substr(at += kOpening.size(), kSeenWhole);
    // A line that is wider than any window shows that none was wrapped.
    if (StartsDatedRecord(log)) return HasLineWiderThanWindows(log);
  }
  return false;
}

}  // namespace

bool LooksPasted(std::string_view block) {
  if (block.size() <= kAlwaysRepaired) return true;
  const bool whole = block.size() <= kSeenWhole;
  const std::string_view sample = whole ? block : block.substr(0, kSample);
  if (Contains(sample, "\r") || HasInvisibleBytes(sample)) return true;
  return HoldsOddLines(sample, whole) && (whole || !IsBetweenLogs(sample, block));
}

RepairedText RepairText(std::string_view block, MessageMatcher& matcher, Margin margin) {
  std::optional<RepairedText> shipped = UnwrapShipped(block);
  if (!shipped) return RepairPasted(block, matcher, margin);
  if (shipped->lines.empty()) return std::move(*shipped);
  RepairedText result = RepairPasted(shipped->text, matcher, {});
  for (int32_t& line : result.lines) line = shipped->lines[line];
  result.unreadable = std::move(shipped->unreadable);
  return result;
}

}  // namespace tezlens
