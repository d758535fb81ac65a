#include "src/cli/share_options.h"

namespace tezlens {

std::vector<Option> ShareOptions::Options(std::vector<Option> others) {
  others.push_back({"--share", "", "Replace queries and names by pseudonyms", &share_});
  others.push_back({"--share-key", "FILE",
                    "As --share, and keep the names in this private file, for `unshare`",
                    &key_path_});
  return others;
}

Sharer* ShareOptions::sharer() {
  if (!wanted()) return nullptr;
  if (sharer_) return &*sharer_;
  return &sharer_.emplace(key_path_.empty() ? nullptr : &key_.emplace(key_path_, KeyFile::kAdd));
}

}  // namespace tezlens
