#include "parsers/text.h"

#include <re2/re2.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace tezlens {

// Every byte of input passes through here, and std::count is several times slower.
#if defined(__x86_64__) && !defined(__clang__)
__attribute__((target_clones("avx2", "default")))
#endif
size_t
CountNewlines(std::string_view text) {
  using Lanes = int8_t __attribute__((vector_size(32)));
  using Words = uint64_t __attribute__((vector_size(32)));
  // Eight lanes of at most this many add up within a byte.
  constexpr size_t kMaxSteps = 31;
  size_t count = 0;
  while (text.size() >= sizeof(Lanes)) {
    const size_t steps = std::min(text.size() / sizeof(Lanes), kMaxSteps);
    Lanes sums = {};
#pragma GCC unroll 4
    for (size_t i = 0; i < steps; ++i) {
      Lanes bytes;
      std::memcpy(&bytes, text.data() + i * sizeof(Lanes), sizeof(Lanes));
      sums -= bytes == '\n';
    }
    Words words;
    std::memcpy(&words, &sums, sizeof words);
    for (int i = 0; i < 4; ++i) count += words[i] * 0x0101010101010101 >> 56;
    text.remove_prefix(steps * sizeof(Lanes));
  }
  return count + std::ranges::count(text, '\n');
}

std::string WithoutSecrets(std::string_view text) {
  // Columns are often called key or token, so those two count only in a name with several dots.
  static const RE2 kSetting(
      R"re((?i)((?:(?:[\w-]+\.){2,}[\w.-]*(?:key|token)[\w.-]*|password[\w.-]*|secret[\w.-]*)re"
      R"re(|['"][\w.-]*(?:token|[._-]key)['"])['"]?\s*=\s*)('[^']*'?|"[^"]*"?|[^\s,;&)'"]+))re");
  static const RE2 kUrl(R"re((://[^\s/:@]+:)[^\s@]*[^\s@\d][^\s@]*@)re");
  std::string result(text);
  if (Contains(text, "=") && RE2::PartialMatch(result, kSetting)) {
    RE2::GlobalReplace(&result, kSetting, R"(\1***)");
  }
  // A port is no password: host:8020/path@name stays.
  static const RE2 kPort(R"(://[^\s/:@]+:\d+/[^\s@]*@)");
  if (Contains(text, "@") && !RE2::PartialMatch(result, kPort)) {
    RE2::GlobalReplace(&result, kUrl, R"(\1***@)");
  }
  return result;
}

bool NamesSecret(std::string_view key) {
  static const RE2 kName("(?i)password|secret|token|key");
  return RE2::PartialMatch({key.data(), key.size()}, kName);
}

}  // namespace tezlens
