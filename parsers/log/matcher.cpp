#include "parsers/log/matcher.h"

#include <algorithm>
#include <cstring>

#include "parsers/log/pattern.h"
#include "parsers/log/prefix.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// How far before its literal a message may start.
constexpr size_t kMaxLead = 4096;
/// No layout has a longer prefix.
constexpr size_t kMaxPrefix = 800;
/// Hits that are tried in one line, so that the work stays linear in its length.
constexpr int kMaxFailuresInLine = 64;

/// True if a second record starts within `before`, whose first one's prefix it starts with.
bool HoldsSecondRecord(std::string_view before) {
  // A record's own time lies in its first 32 bytes.
  if (before.size() > 32 && before[19] == ',' && before.find(',', 32) == kNpos) return false;
  return before.size() <= kMaxLead &&
         HoldsTime(before.substr(std::min<size_t>(32, before.size()))) &&
         FindGluedRecord(before) != kNpos;
}

/// One pass over one text, hit by hit.
class MatchPass {
 public:
  MatchPass(std::string_view text, bool last, const LiteralFinder& finder, FieldWriter& fields)
      : text_(text), last_(last), finder_(finder), fields_(fields) {}

  void Expect(size_t hits) { result_.batch.events().reserve(std::min<size_t>(hits, 1024)); }

  void Visit(const LiteralFinder::Found& found) {
    // A literal may start with the line break before its line.
    const size_t at = found.at + (found.literal->text.front() == '\n' ? 1 : 0);
    if (at < history_end_) return;
    result_.names_entity_type |= found.literal->text.starts_with("\"entity");
    if (at < used_ || at < line_start_) return;
    if (at >= line_end_) MoveToLineOf(at);
    if (failures_ >= kMaxFailuresInLine) return;
    const bool rejected = !result_.rejected.empty() && result_.rejected.back().line == line_;
    bool report = false;
    for (const Message* message : found.literal->messages) {
      if (Try(*message, at)) {
        if (rejected && !glued_) result_.rejected.pop_back();
        return;
      }
      if (!message->common && message->origin == Origin::kHistory && SkipUnfinished(at)) return;
      report |= !message->common;
    }
    ++failures_;
    if (report && !rejected && (used_ <= line_start_ || glued_)) {
      result_.rejected.push_back({line_, found.literal->text});
    }
  }

  ScannedBlock Finish() {
    result_.lines = finder_.NewlinesBefore(text_.size());
    result_.reach = used_;
    return std::move(result_);
  }

 private:
  void MoveToLineOf(size_t at) {
    const void* before = memrchr(text_.data() + line_start_, '\n', at - line_start_);
    const size_t start =
        before == nullptr ? line_start_ : static_cast<const char*>(before) - text_.data() + 1;
    line_ = finder_.NewlinesBefore(start);
    line_start_ = start;
    line_end_ = std::min(text_.find('\n', at), text_.size());
    glued_ = false;
    failures_ = 0;
  }

  /// Passes over the history line at `at` if its file ends inside it. Tez writes history
  /// through a buffer, so an AM that is killed or still runs leaves it so.
  bool SkipUnfinished(size_t at) {
    const std::string_view rest = text_.substr(at, line_end_ + 1 + kEndOfFileMark.size() - at);
    // Before Hadoop 2.8, `yarn logs` puts no line break before its mark.
    const size_t size = std::min(rest.find(kEndOfFileMark), rest.size());
    const bool ends_file = size < rest.size() || (last_ && line_end_ == text_.size());
    if (!ends_file || Contains(rest.substr(0, size), "\x01")) return false;
    result_.unfinished.push_back(line_);
    used_ = history_end_ = at + size;
    return true;
  }

  /// Where `message` would start, given its literal at `at`, or npos.
  size_t StartOf(const Message& message, size_t at) const {
    if (message.lead.empty()) return at;
    const size_t from = std::max({line_start_, used_, at - std::min(at, kMaxLead)});
    const size_t to = std::min(line_end_, at + message.lead.size());
    const std::string_view window = text_.substr(from, to - from);
    size_t lead = window.rfind(message.lead);
    // "Input MRInput asking for" starts at its first word.
    while (lead != kNpos && lead > 0 && IsAlphanumeric(window[lead - 1]) &&
           IsAlphanumeric(window[lead])) {
      lead = window.rfind(message.lead, lead - 1);
    }
    return lead == kNpos ? kNpos : from + lead;
  }

  /// True where other text only quotes a message, as an exception quotes the failure it wraps.
  bool IsQuoted(std::string_view before, Layout layout) const {
    if (layout == Layout::kBare && used_ > line_start_) return false;
    return before.size() > kMaxPrefix || !EndsPrefix(before) || Contains(before, "Exception: ");
  }

  bool Try(const Message& message, size_t at) {
    const size_t start = StartOf(message, at);
    if (start == kNpos) return false;
    const std::string_view before = text_.substr(line_start_, start - line_start_);
    if (message.common && IsQuoted(before, LayoutOf(before))) return false;
    if (HoldsSecondRecord(before)) {
      glued_ = true;
      return false;
    }
    const Prefix prefix = ParsePrefix(before.substr(0, kMaxPrefix), !message.threadless);
    fields_.Clear();
    if (!prefix.query_id.empty() && ScopeOf(message.kind) == EventScope::kQuery) {
      fields_.Set(Field::kQueryId, prefix.query_id);
    }
    const Event event{.kind = message.kind,
                      .origin = message.origin,
                      .time = prefix.time,
                      .line = line_,
                      .thread = prefix.thread};
    Hit hit{.text = text_.substr(start),
            .line = text_.substr(start, line_end_ - start),
            .before = before,
            .earlier = text_.substr(used_, start - used_),
            .prefixed = prefix.layout != Layout::kBare,
            .event = event,
            .fields = fields_,
            .batch = result_.batch};
    std::vector<Event>& events = result_.batch.events();
    const size_t count = events.size();
    const size_t size = message.parse != nullptr ? message.parse(hit) : ParseByRegex(message, hit);
    if (size == 0) {
      result_.batch.Truncate(count);
      return false;
    }
    used_ = start + size;
    if (message.origin == Origin::kHistory) history_end_ = used_;
    if (events.size() == count) return true;
    if (ScopeOf(message.kind) != EventScope::kMark)
      result_.layouts |= 1U << static_cast<int>(prefix.layout);
    const bool several_lines = message.extent != Message::kLine || used_ > line_end_;
    const bool open = last_ && std::max(used_, line_end_) + (several_lines ? 1 : 0) >= text_.size();
    // Each event of an error holds its text up to the end.
    const size_t first_open = message.extent == Message::kStackTrace ? count : events.size() - 1;
    for (size_t i = first_open; i < events.size(); ++i) events[i].open = open;
    return true;
  }

  std::string_view text_;
  bool last_;
  const LiteralFinder& finder_;
  FieldWriter& fields_;
  ScannedBlock result_;
  int64_t line_ = 0;
  size_t line_start_ = 0;
  size_t line_end_ = 0;
  size_t used_ = 0;         ///< Hits before this offset are inside a message that was parsed.
  size_t history_end_ = 0;  ///< Of the last line of a history file.
  bool glued_ = false;
  int failures_ = 0;
};

}  // namespace

ScannedBlock MessageMatcher::Match(std::string_view text, bool last) {
  MatchPass pass(text, last, finder_, fields_);
  const std::vector<LiteralFinder::Found>& hits = finder_.Find(text);
  pass.Expect(hits.size());
  for (const LiteralFinder::Found& found : hits) pass.Visit(found);
  return pass.Finish();
}

bool MessageMatcher::StartsMessage(std::string_view line) {
  return std::ranges::any_of(finder_.Find(line), [&](const LiteralFinder::Found& found) {
    const std::string_view lead = found.literal->messages.front()->lead;
    return lead.empty() ? found.at == 0 : line.starts_with(lead);
  });
}

}  // namespace tezlens
