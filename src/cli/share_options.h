#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/cli/command.h"
#include "src/share/key_file.h"
#include "src/share/sharer.h"

namespace tezlens {

/// `--share` and `--share-key`.
class ShareOptions {
 public:
  /// `others`, followed by these.
  std::vector<Option> Options(std::vector<Option> others);

  bool wanted() const { return share_ || !key_path_.empty(); }
  const std::string& key_path() const { return key_path_; }
  /// Null unless it is wanted. The first call opens the key, and throws Error if that fails.
  Sharer* sharer();

 private:
  bool share_ = false;
  std::string key_path_;
  std::optional<KeyFile> key_;
  std::optional<Sharer> sharer_;
};

}  // namespace tezlens
