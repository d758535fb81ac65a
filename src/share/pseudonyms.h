#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace tezlens {

class KeyFile;

/// Numbers names in the order they are met. Nothing of a name goes into its number, so a guess at
/// the name cannot be confirmed from the pseudonym.
class Pseudonyms {
 public:
  /// With a key, the numbers are the key's, and it learns each new name.
  explicit Pseudonyms(KeyFile* key = nullptr) : key_(key) {}

  /// From 1, within `kind`.
  int64_t Ordinal(const std::string& kind, std::string_view name);
  /// "table_3" for the third name of the kind "table". An unknown (empty) name stays unknown.
  std::string Of(const std::string& kind, std::string_view name);

 private:
  /// Stands for a name in memory only, since a query's text can be large.
  using Digest = std::pair<uint64_t, uint64_t>;

  KeyFile* key_;
  std::map<std::string, std::map<Digest, int64_t>> ordinals_;
};

}  // namespace tezlens
