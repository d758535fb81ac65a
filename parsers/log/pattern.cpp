#include "parsers/log/pattern.h"

#include <re2/re2.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <stdexcept>

#include "parsers/text.h"

namespace tezlens {
namespace {

using Groups = RegexParser::Groups;
constexpr size_t kMaxGroups = std::tuple_size_v<Groups>;
/// The part of a message that is matched. What lies beyond is skipped.
constexpr size_t kMaxMatched = 1 << 20;
/// Longer messages hold free text, and seldom come twice.
constexpr size_t kLongestShape = 400;
constexpr size_t kMaxShapes = 2048;

/// The regex in RE2's syntax.
std::string Expanded(std::string_view regex) {
  std::string result;
  for (size_t i = 0; i < regex.size(); ++i) {
    if (regex.substr(i).starts_with("{V}")) {
      result += R"((?P<id>vertex_[\d_]+)?(?: ?\[(?P<vertex>[^\]]+)\])?)";
      i += 2;
    } else if (regex[i] == ' ') {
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
  const Pattern& Compiled(const Message& message) {
    std::call_once(once_, [&] {
      RE2::Options options(RE2::Latin1);
      options.set_dot_nl(true);
      options.set_log_errors(false);
      regex_ = std::make_unique<RE2>(Expanded(message.regex), options);
      if (!regex_->ok()) throw std::logic_error(regex_->error());
      names_digit_ = std::ranges::any_of(message.regex, IsDigit);
      for (const auto& [index, name] : regex_->CapturingGroupNames()) {
        if (name == "id") continue;
        fields_.at(index) = FieldNamed(name);
        if (!fields_.at(index)) throw std::logic_error("no field is named " + name);
      }
    });
    return *this;
  }

  bool names_digit() const { return names_digit_; }

  Groups Match(std::string_view text) const {
    std::array<re2::StringPiece, kMaxGroups> found;
    const int count = regex_->NumberOfCapturingGroups() + 1;
    Groups groups = {};
    if (!regex_->Match({text.data(), text.size()}, 0, text.size(), RE2::ANCHOR_START, found.data(),
                       count)) {
      return groups;
    }
    for (int i = 0; i < count; ++i) {
      if (!found[i].empty()) groups[i] = {found[i].begin() - text.data(), found[i].size()};
    }
    return groups;
  }

  /// Fills the fields and the id of `hit`. Returns the size of the match, or 0.
  size_t Read(std::string_view text, const Groups& groups, Hit& hit) const {
    for (size_t i = 1; i < kMaxGroups; ++i) {
      const std::string_view value(text.data() + groups[i].first, groups[i].second);
      if (value.empty()) continue;
      if (fields_[i]) {
        if (!hit.fields.Set(*fields_[i], value)) return 0;
      } else if (const std::optional<TezId> id = TezId::Parse(value)) {
        hit.record.id = *id;
      } else {
        return 0;
      }
    }
    return groups[0].second;
  }

 private:
  std::once_flag once_;
  std::unique_ptr<RE2> regex_;
  bool names_digit_ = false;
  std::array<std::optional<Field>, kMaxGroups> fields_;  ///< By group; none for the id.
};

/// Sets `shape` to `text` with every digit as 0, and then the number of its message.
void WriteShape(std::string_view text, size_t message, std::string& shape) {
  using Lanes = uint8_t __attribute__((vector_size(16)));
  shape.assign(text).append(sizeof(Lanes), static_cast<char>(0));
  for (size_t at = 0; at < text.size(); at += sizeof(Lanes)) {
    Lanes bytes;
    std::memcpy(&bytes, &shape[at], sizeof bytes);
    bytes = bytes - '0' < 10 ? '0' : bytes;
    std::memcpy(&shape[at], &bytes, sizeof bytes);
  }
  std::memcpy(&shape[text.size()], &message, sizeof message);
}

/// True if the number that ends `match` goes on in `rest`: as 8,646 and 12k do, and as a count does
/// when the date of the next line is glued to it.
bool CutsNumber(std::string_view match, std::string_view rest) {
  if (match.empty() || rest.empty() || !IsDigit(match.back())) return false;
  if (rest[0] >= 'a' && rest[0] <= 'z') return true;
  return rest.size() > 1 && IsDigit(rest[1]) && Contains("-,./", rest.substr(0, 1));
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

size_t RegexParser::Parse(const Message& message, Hit& hit) {
  static std::vector<Pattern> patterns(Messages().size());
  const size_t number = &message - Messages().data();
  const Pattern& pattern = patterns[number].Compiled(message);
  std::string_view text = TextOf(message, hit);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  size_t size = 0;
  if (text.size() > kLongestShape || pattern.names_digit()) {
    size = pattern.Read(text, pattern.Match(text.substr(0, kMaxMatched)), hit);
  } else {
    if (shapes_.size() == kMaxShapes) shapes_.clear();
    WriteShape(text, number, shape_);
    const auto [known, is_new] = shapes_.try_emplace(shape_);
    if (is_new) known->second = pattern.Match(text);
    size = pattern.Read(text, known->second, hit);
  }
  if (size == 0 || CutsNumber(text.substr(0, size), text.substr(size))) return 0;
  hit.Emit();
  return size == kMaxMatched ? text.size() : size;
}

}  // namespace tezlens
