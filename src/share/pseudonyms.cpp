#include "src/share/pseudonyms.h"

#include <xxhash.h>

#include "src/share/key_file.h"

namespace tezlens {

int64_t Pseudonyms::Ordinal(const std::string& kind, std::string_view name) {
  const XXH128_hash_t hash = XXH3_128bits(name.data(), name.size());
  auto& known = ordinals_[kind];
  const auto [entry, is_new] = known.try_emplace({hash.high64, hash.low64}, std::ssize(known) + 1);
  if (is_new && key_ != nullptr) entry->second = key_->NumberOf(kind, name);
  return entry->second;
}

std::string Pseudonyms::Of(const std::string& kind, std::string_view name) {
  return name.empty() ? "" : kind + "_" + std::to_string(Ordinal(kind, name));
}

}  // namespace tezlens
