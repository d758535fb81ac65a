#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tezlens {

constexpr size_t kNpos = std::string_view::npos;

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
inline bool IsAlphanumeric(char c) {
  return IsDigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}
inline bool IsSpace(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != kNpos;
}

inline std::string_view Trimmed(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

/// Takes the first line off `text`, and returns it without its line break.
inline std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(line.size() < text.size() ? line.size() + 1 : line.size());
  return line;
}

size_t CountNewlines(std::string_view text);

/// `text` with the values of password, secret, token and key settings, and the passwords in URLs,
/// replaced.
std::string WithoutSecrets(std::string_view text);

/// True if a setting of this name must not be stored.
bool NamesSecret(std::string_view key);

}  // namespace tezlens
