#pragma once

#include <string>

#include "src/remote/object_store.h"

namespace tezlens {

/// A local or mounted folder. Links are followed.
class FolderStore : public ObjectStore {
 public:
  /// Without `sizes`, every size is 0, which saves a system call for each file.
  FolderStore(std::string root, bool sizes) : root_(std::move(root)), sizes_(sizes) {}

  bool lists_flat() const override { return false; }
  ListPage List(const ListRequest& request) override;

 private:
  std::string root_;
  bool sizes_;
};

}  // namespace tezlens
