#include "parsers/secrets/values.h"

#include <re2/re2.h>

#include "parsers/text.h"

namespace tezlens {
namespace {

/// Keeps the work linear in a text of many lists that never close.
constexpr size_t kLongestList = 8 << 10;

bool IsQuote(char c) { return c == '\'' || c == '"'; }

/// True if `rest`, which follows part of a bare value, is no more of it.
bool EndsBareValue(std::string_view rest) {
  static const RE2 kEnd(
      R"((?:[,;&]|&amp;)[\w. -]{1,64}=|</|\\[nrt]\s|)"
      R"((?:[,;&)\]}>]|\\{0,7}['"]|&quot;){1,16}(?:\s|$|,\\*['"]|\(Stage-)|\\*['"][,;)\]}])",
      RE2::Latin1);
  re2::StringPiece text(rest);
  return !IsAlphanumeric(rest.front()) && RE2::Consume(&text, kEnd);
}

}  // namespace

std::optional<Quoted> QuotedAt(std::string_view text) {
  for (const std::string_view mark : {"&quot;", "&apos;", "&#39;", "''"}) {
    const bool empty_string =
        mark == "''" && (text.size() < 3 || !(IsAlphanumeric(text[2]) || text[2] == '*'));
    if (!text.starts_with(mark) || empty_string) continue;
    const size_t end = std::min(text.find(mark, mark.size()), text.size());
    return Quoted{text.substr(mark.size(), end - mark.size()),
                  std::min(end + mark.size(), text.size())};
  }
  const size_t depth = text.substr(0, 16).find_first_not_of('\\');
  if (depth == kNpos || !IsQuote(text[depth])) return std::nullopt;
  const char quote = text[depth];
  const size_t start = depth + 1;
  size_t backslashes = 0;
  for (size_t at = start; at < text.size(); ++at) {
    // Each level of escaping doubles the backslashes before a quote, and adds one.
    if (text[at] == quote && backslashes % (2 * depth + 2) == depth) {
      const bool doubled =
          depth == 0 && at + 2 < text.size() && text[at + 1] == quote && at > start;
      if (!doubled) return Quoted{text.substr(start, at - depth - start), at + 1};
      ++at;
    }
    backslashes = text[at] == '\\' ? backslashes + 1 : 0;
  }
  return Quoted{text.substr(start), text.size()};
}

std::string_view BareValueAt(std::string_view text, bool with_blanks) {
  // ODBC's braces, and Hive's variables.
  const bool braced = text.starts_with('{') || text.starts_with("${");
  size_t end = braced ? text.substr(0, 256).find('}') + 1 : 0;
  while (end < text.size() && text[end] != '\n' && (with_blanks || !IsSpace(text[end])) &&
         !EndsBareValue(text.substr(end))) {
    ++end;
  }
  return text.substr(0, end);
}

std::vector<std::string_view> ArgumentsAt(std::string_view text) {
  text = text.substr(0, kLongestList);
  std::vector<std::string_view> items;
  size_t start = 1;
  size_t at = 1;
  for (int depth = 1; at < text.size(); ++at) {
    const char c = text[at];
    if (IsQuote(c) || c == '\\') {
      if (const auto quoted = QuotedAt(text.substr(at))) at += quoted->size - 1;
    } else if (c == '(') {
      ++depth;
    } else if (c == ')' && --depth == 0) {
      break;
    } else if (c == ',' && depth == 1) {
      items.push_back(Trimmed(text.substr(start, at - start)));
      start = at + 1;
    }
  }
  items.push_back(Trimmed(text.substr(start, at - start)));
  return items;
}

}  // namespace tezlens
