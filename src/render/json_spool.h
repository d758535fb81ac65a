#pragma once

#include <functional>

#include "src/format/json.h"
#include "src/store/sqlite.h"

namespace tezlens {

/// Holds JSON values that belong later in a document, in a temporary file once they are many.
class JsonSpool {
 public:
  JsonSpool();

  /// Keeps the one value that `write` writes.
  void Add(const std::function<void(JsonWriter&)>& write);
  /// Writes the values as an array, in the order added.
  void WriteArray(JsonWriter& json);

 private:
  Database database_;
};

}  // namespace tezlens
