#include "src/format/terminal.h"

#include <fmt/core.h>
#include <unistd.h>
#include <utf8.h>

#include <array>
#include <cstdlib>
#include <iostream>

#include "parsers/secrets/secrets.h"

namespace tezlens {
namespace {

bool IsControl(char32_t c) {
  const bool reorders_text = (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || reorders_text;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string result;
  for (const char32_t c : utf8::utf8to32(utf8::replace_invalid(text))) {
    if (c == '\n' || c == '\r' || c == '\t') {
      result += ' ';
    } else if (IsControl(c)) {
      const auto code = static_cast<uint32_t>(c);
      result += code < 0x100 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    } else {
      utf8::append(c, result);
    }
  }
  return result;
}

std::string Abridged(std::string_view text, size_t width) {
  std::u32string folded;
  for (const char32_t c : utf8::utf8to32(Printable(text))) {
    if (c != ' ' || (!folded.empty() && folded.back() != ' ')) folded += c;
  }
  if (!folded.empty() && folded.back() == ' ') folded.pop_back();
  if (folded.size() > width) folded = folded.substr(0, width - 1) + U'…';
  return utf8::utf32to8(folded);
}

size_t DisplayWidth(std::string_view text) {
  size_t width = 0;
  bool in_colour_code = false;
  for (const char c : text) {
    if (c == '\x1b') in_colour_code = true;
    if (!in_colour_code && (c & 0xC0) != 0x80) ++width;
    if (c == 'm') in_colour_code = false;
  }
  return width;
}

std::string Styled(std::string_view text, Style style) {
  static const bool kColour = [] {
    const char* refused = std::getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) != 0 && (refused == nullptr || *refused == '\0');
  }();
  constexpr std::array kCodes = {1, 2, 32, 33, 31};
  if (!kColour) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<size_t>(style)), text);
}

void PrintError(const Error& error) {
  PrintNote(error.what());
  if (!error.cause().empty())
    std::cerr << "  cause: " + Printable(WithoutSecrets(error.cause())) + "\n";
  if (!error.remedy().empty())
    std::cerr << "  try:   " + Printable(WithoutSecrets(error.remedy())) + "\n";
}

void PrintNote(std::string_view note) {
  std::cerr << "tezlens: " + Printable(WithoutSecrets(note)) + "\n";
}

}  // namespace tezlens
