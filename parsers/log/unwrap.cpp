#include "parsers/log/unwrap.h"

#include <algorithm>
#include <span>

#include "parsers/log/matcher.h"
#include "parsers/log/prefix.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr size_t kNarrowest = 40;
constexpr size_t kWidest = 320;
constexpr size_t kMaxJoins = 8;

using Lines = std::span<const std::string_view>;

std::vector<std::string_view> Split(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(TakeLine(text));
  return lines;
}

/// The columns that a line takes on a terminal.
size_t Columns(std::string_view line) {
  size_t columns = 0;
  for (const char c : line) columns += c == '\t' ? 8 - columns % 8 : 1;
  return columns;
}

bool MayContinue(std::string_view line) {
  return !line.empty() && line.front() != '\t' && !StartsRecord(line);
}

size_t FirstWord(std::string_view line) { return std::min(line.find(' '), line.size()); }

/// True if a margin at `width` would have broken the text between these two lines.
bool BreaksAt(size_t width, std::string_view line, std::string_view next) {
  return MayContinue(next) && Columns(line) + 1 + FirstWord(next) > width;
}

/// How the records of a text end, if its longest line is taken for the margin.
struct Breaks {
  size_t longest = 0;
  size_t width = 0;  ///< 0 if no window is that wide.
  size_t records = 0;
  size_t wrapped = 0;
  size_t full = 0;

  Margin margin() const {
    if (wrapped < 3 || wrapped * 10 < records) return {};
    return {width, full * 10 >= wrapped * 9};
  }
};

Breaks CountBreaks(Lines lines) {
  Breaks breaks;
  for (const std::string_view line : lines) {
    if (!Contains(line, "\t") && !line.starts_with(kGrepFileMark))
      breaks.longest = std::max(breaks.longest, line.size());
  }
  if (breaks.longest < kNarrowest || breaks.longest > kWidest) return breaks;
  breaks.width = breaks.longest;
  for (size_t i = 0; i + 1 < lines.size(); ++i) {
    if (LayoutOf(lines[i]) == Layout::kBare) continue;
    ++breaks.records;
    if (!BreaksAt(breaks.width, lines[i], lines[i + 1])) continue;
    ++breaks.wrapped;
    breaks.full += Columns(lines[i]) >= breaks.width ? 1 : 0;
  }
  return breaks;
}

void Append(std::string& text, std::string_view next, bool at_word) {
  if (at_word && !text.ends_with(' ') && !next.starts_with(' ')) text += ' ';
  text += next;
}

std::string Joined(Lines lines, bool at_words) {
  std::string text(lines.front());
  for (const std::string_view line : lines.subspan(1)) Append(text, line, at_words);
  return text;
}

size_t Ink(std::string_view text) { return text.size() - std::ranges::count(text, ' '); }

/// The first of `lines`, and those after it that may be the rest of a known message.
Lines Paragraph(Lines lines, MessageMatcher& matcher) {
  size_t count = 1;
  const auto only_prefix = [&] {
    return count == 1 && LayoutOf(lines[0]) != Layout::kBare && EndsPrefix(lines[0]) &&
           !matcher.HoldsLiteral(lines[0]);
  };
  if (lines.front().size() < kNarrowest / 2 || lines.front().front() == '\t') return lines.first(1);
  for (; count < lines.size() && count <= kMaxJoins && lines[count - 1].size() <= kWidest;
       ++count) {
    if (!MayContinue(lines[count]) || (matcher.StartsMessage(lines[count]) && !only_prefix()))
      break;
  }
  const Lines found = lines.first(count);
  const bool known = count > 1 && (matcher.HoldsLiteral(Joined(found, true)) ||
                                   matcher.HoldsLiteral(Joined(found, false)));
  return known ? found : lines.first(1);
}

/// How many of `lines` surely start no message that goes on in the next. One search serves a whole
/// script or listing, of which `yarn logs` prints many.
size_t LinesWithoutMessage(Lines lines, MessageMatcher& matcher) {
  constexpr size_t kLongestRun = 256;
  size_t count = 1;
  while (count < std::min(lines.size(), kLongestRun) && MayContinue(lines[count])) ++count;
  if (count <= kMaxJoins + 1) return 0;
  const Lines run = lines.first(count);
  if (matcher.HoldsLiteral(Joined(run, true)) || matcher.HoldsLiteral(Joined(run, false))) return 0;
  return count < kLongestRun ? count : count - kMaxJoins;
}

/// True for a message that ends in free text, and so would take any line that is joined to it.
bool TakesAnything(const Event& record) {
  return std::ranges::any_of(
      std::initializer_list<Field>{Field::kSql, Field::kDiagnostics, Field::kName},
      [&](Field field) { return !record.fields.Text(field).empty(); });
}

/// How many of `lines` make up one message, and its text. `longest` is the text's longest line.
std::pair<size_t, std::string> BestJoin(Lines lines, size_t longest, MessageMatcher& matcher) {
  const std::string_view first = lines.front();
  std::pair<size_t, std::string> best = {1, std::string(first)};
  const ScannedBlock alone = matcher.Match(first);
  const size_t own = alone.batch.events().size();
  // Only a line that fills the window can have been cut inside a word and still parse.
  const bool may_be_cut = own == 0 || first.size() >= longest;
  if (!may_be_cut && alone.reach >= Trimmed(first).size() && !IsDigit(Trimmed(first).back())) {
    return best;
  }
  size_t best_ink = Ink(first.substr(0, alone.reach));
  for (size_t count = 2; count <= lines.size(); ++count) {
    for (const bool at_words : {true, false}) {
      if (!at_words && !may_be_cut) continue;
      std::string text = Joined(lines.first(count), at_words);
      const ScannedBlock scanned = matcher.Match(text);
      const std::vector<Event>& records = scanned.batch.events();
      const size_t reach = scanned.reach;
      if (records.size() > std::max<size_t>(own, 1)) return best;
      const bool uses_last_line = reach > text.size() - lines[count - 1].size();
      if (records.empty() || !uses_last_line) continue;
      if (reach < text.size() && IsAlphanumeric(text[reach]) && IsAlphanumeric(text[reach - 1]))
        continue;
      if (TakesAnything(records.back())) return own > 0 ? best : std::pair(count, std::move(text));
      if (const size_t ink = Ink(std::string_view(text).substr(0, reach)); ink > best_ink) {
        // A path or a filter would take every further line too.
        const bool open_ended = best.first > 1 && !IsDigit(Trimmed(best.second).back()) &&
                                !records.back().fields.Text(Field::kPath).empty();
        if (open_ended) return best;
        best_ink = ink;
        best = {count, std::move(text)};
      }
    }
  }
  return best;
}

}  // namespace

bool HasLineWiderThanWindows(std::string_view text) {
  while (!text.empty()) {
    if (TakeLine(text).size() > kWidest) return true;
  }
  return false;
}

Wrapping WrappingOf(std::string_view text) {
  std::vector<std::string_view> lines = Split(text);
  for (std::string_view& line : lines) line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  const Breaks breaks = CountBreaks(lines);
  if (breaks.width == 0 || breaks.margin().width > 0) return {breaks.margin()};
  const bool usual_width = breaks.width % 10 == 0 || breaks.width == 72 || breaks.width == 132;
  const bool first_break =
      usual_width && breaks.records <= 2 && lines.back().size() == breaks.width;
  return {.undecided = first_break || (breaks.wrapped > 0 && breaks.wrapped * 2 >= breaks.records)};
}

RepairedText UnwrapAtMargin(RepairedText in, Margin known) {
  const std::vector<std::string_view> lines = Split(in.text);
  const Breaks breaks = CountBreaks(lines);
  const auto [width, inside_words] = breaks.longest <= known.width ? known : breaks.margin();
  if (width == 0) return in;

  RepairedText out;
  for (size_t i = 0; i < lines.size(); ++i) {
    const int32_t number = in.lines[i];
    std::string text(lines[i]);
    for (; i + 1 < lines.size() && BreaksAt(width, lines[i], lines[i + 1]); ++i) {
      const std::string_view line = lines[i];
      if (inside_words && Columns(line) + 1 < width) break;
      // Wrapping at words still cuts a word that is wider than the margin.
      const size_t word = line.size() - (line.rfind(' ') + 1) + FirstWord(lines[i + 1]);
      Append(text, lines[i + 1], Columns(line) < width || (!inside_words && word <= width));
    }
    out.Add(text, number);
  }
  return out;
}

RepairedText UnwrapMessages(const RepairedText& in, MessageMatcher& matcher) {
  const std::vector<std::string_view> lines = Split(in.text);
  size_t longest = kNarrowest;
  for (const std::string_view line : lines) longest = std::max(longest, line.size());
  RepairedText out = RepairedText::WithRoomFor(in.text);
  for (size_t i = 0, plain_end = 0, next_search = 0; i < lines.size();) {
    if (i >= next_search) {
      plain_end = i + LinesWithoutMessage(Lines(lines).subspan(i), matcher);
      next_search = plain_end > i ? plain_end : i + kMaxJoins;
    }
    const Lines paragraph = i < plain_end ? Lines() : Paragraph(Lines(lines).subspan(i), matcher);
    if (paragraph.size() <= 1) {
      out.Add(lines[i], in.lines[i]);
      ++i;
      continue;
    }
    const auto [count, text] = BestJoin(paragraph, longest, matcher);
    out.Add(text, in.lines[i]);
    i += count;
  }
  return out;
}

}  // namespace tezlens
