#include "parsers/log/pattern.h"

#include <re2/re2.h>

#include <array>
#include <mutex>
#include <stdexcept>

#include "parsers/byte_finder.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr size_t kMaxGroups = 12;
/// The part of a message that is matched. What lies beyond is skipped.
constexpr size_t kMaxMatched = 1 << 20;

/// The regex in RE2's syntax. For a text with no run of spaces it is simpler, so that RE2 can
/// compare its start as a literal, and needs no backtracking for most of the rest.
std::string Expanded(std::string_view regex, bool runs_of_spaces) {
  std::string result = "^";
  for (size_t i = 0; i < regex.size(); ++i) {
    if (regex.substr(i).starts_with("{V}")) {
      result += R"((?P<id>vertex_[\d_]+)?(?: ?\[(?P<vertex>[^\]]+)\])?)";
      i += 2;
    } else if (regex[i] == ' ' && runs_of_spaces) {
      const bool optional = regex.substr(i).starts_with(" ?");
      result += optional ? " *" : " +";
      i += optional ? 1 : 0;
    } else {
      result += regex[i];
    }
  }
  return result;
}

class Pattern {
 public:
  const Pattern& Compiled(const Message& message, bool runs_of_spaces) {
    std::call_once(once_, [&] {
      RE2::Options options(RE2::Latin1);
      options.set_dot_nl(true);
      options.set_log_errors(false);
      std::string regex = Expanded(message.regex, runs_of_spaces);
      // RE2 would walk a whole query byte by byte, to learn that it ends where the text does.
      takes_rest_ = regex.ends_with(">.*)") || regex.ends_with(">.+)");
      if (takes_rest_) regex.replace(regex.size() - 3, 2, regex.ends_with("+)") ? "." : "");
      regex_ = std::make_unique<RE2>(regex, options);
      if (!regex_->ok()) throw std::logic_error(regex_->error());
      for (const auto& [index, name] : regex_->CapturingGroupNames()) {
        if (name == "id") continue;
        fields_.at(index) = FieldNamed(name);
        if (!fields_.at(index)) throw std::logic_error("no field is named " + name);
      }
    });
    return *this;
  }

  /// Fills the fields and the id of `hit`. Returns the size of the match, or 0.
  size_t Read(std::string_view text, Hit& hit) const {
    std::array<re2::StringPiece, kMaxGroups> groups;
    const int count = regex_->NumberOfCapturingGroups() + 1;
    if (!regex_->Match(text, 0, text.size(), RE2::ANCHOR_START, groups.data(), count)) return 0;
    if (takes_rest_ && groups[count - 1].data() != nullptr) {
      groups[0] = text;
      groups[count - 1] = text.substr(groups[count - 1].data() - text.data());
    }
    for (int i = 1; i < count; ++i) {
      const std::string_view value = groups[i];
      if (value.empty()) continue;
      if (fields_[i]) {
        if (!hit.fields.Set(*fields_[i], value)) return 0;
      } else if (const std::optional<TezId> id = TezId::Parse(value)) {
        hit.event.id = *id;
      } else {
        return 0;
      }
    }
    return groups[0].size();
  }

 private:
  std::once_flag once_;
  std::unique_ptr<RE2> regex_;
  bool takes_rest_ = false;  ///< Its last group runs on to the end of the text.
  std::array<std::optional<Field>, kMaxGroups> fields_;  ///< By group; none for the id.
};

/// True if the number that ends `match` goes on in `rest`: as 8,646 and 12k do, and as a count does
/// when the date of the next line is glued to it.
bool CutsNumber(std::string_view match, std::string_view rest) {
  if (match.empty() || rest.empty() || !IsDigit(match.back())) return false;
  if (rest[0] >= 'a' && rest[0] <= 'z') return true;
  return rest.size() > 1 && IsDigit(rest[1]) && Contains("-,./", rest.substr(0, 1));
}

bool HasRunOfSpaces(std::string_view text) {
  ByteFinder spaces(text, ' ');
  for (size_t last = spaces.Next(), at = 0; last != kNpos; last = at) {
    if ((at = spaces.Next()) == last + 1) return true;
  }
  return false;
}

std::string_view TextOf(const Message& message, const Hit& hit) {
  if (message.extent == Message::kLine) return hit.line;
  if (hit.prefixed || message.extent == Message::kStackTrace) {
    return hit.text.substr(0, MessageSize(hit.text, message.extent));
  }
  // Without prefixes nothing marks the next record, but a query may start on the next line.
  if (!Trimmed(hit.line).ends_with("):")) return hit.line;
  return hit.text.substr(0, hit.text.find('\n', hit.line.size() + 1));
}

}  // namespace

size_t ParseByRegex(const Message& message, Hit& hit) {
  static std::vector<std::array<Pattern, 2>> patterns(Messages().size());
  std::string_view text = TextOf(message, hit);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  const std::string_view matched = text.substr(0, kMaxMatched);
  const bool runs = HasRunOfSpaces(matched);
  Pattern& pattern = patterns[&message - Messages().data()][runs ? 1 : 0];
  const size_t size = pattern.Compiled(message, runs).Read(matched, hit);
  if (size == 0 || CutsNumber(text.substr(0, size), text.substr(size))) return 0;
  hit.Emit();
  return size == kMaxMatched ? text.size() : size;
}

}  // namespace tezlens
