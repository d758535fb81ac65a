#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "src/store/sqlite.h"

namespace tezlens {

/// The private file that holds the name behind each pseudonym. It is a SQLite database with one
/// table, so that commands which share it agree on the numbers, even while they run side by side.
class KeyFile {
 public:
  enum Use { kRead, kAdd };

  /// Throws Error unless `path` is a key file, or with kAdd a new file.
  KeyFile(const std::string& path, Use use);

  /// From 1, within `kind`. A new name is in the file before this returns.
  int64_t NumberOf(const std::string& kind, std::string_view name);
  std::optional<std::string> NameOf(std::string_view kind, int64_t number);

  /// `text` with the names in place of the pseudonyms that this key has. The names are safe to
  /// print.
  std::string Unshared(std::string_view text);

 private:
  std::unique_ptr<Database> database_;
};

}  // namespace tezlens
