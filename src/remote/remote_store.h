#pragma once

#include <optional>
#include <string>

#include "src/remote/download.h"
#include "src/remote/object_store.h"

namespace tezlens {

/// A store on a server, whose files can be read too. Its failures are RemoteErrors.
class RemoteStore : public ObjectStore {
 public:
  virtual std::string UrlOf(const std::string& path) const = 0;
  /// The file or the folder at `path`. A folder's path ends in '/'. Nothing if there is no file
  /// and, on a store that has folders, no folder.
  virtual std::optional<ListedObject> Find(const std::string& path) = 0;
  /// Sends no request. The store must outlive the result.
  virtual RemoteFile FileOf(const ListedObject& object) = 0;
  /// Whether a file that is still being written is listed with an older size and time.
  virtual bool lists_open_files() const = 0;
};

}  // namespace tezlens
