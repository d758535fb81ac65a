#include "src/share/pseudonyms.h"

#include <xxhash.h>

namespace tezlens {

int64_t Pseudonyms::Ordinal(const std::string& kind, std::string_view name) {
  const XXH128_hash_t hash = XXH3_128bits(name.data(), name.size());
  auto& known = ordinals_[kind];
  return known.try_emplace({hash.high64, hash.low64}, std::ssize(known) + 1).first->second;
}

std::string Pseudonyms::Of(const std::string& kind, std::string_view name) {
  return name.empty() ? "" : kind + "_" + std::to_string(Ordinal(kind, name));
}

}  // namespace tezlens
