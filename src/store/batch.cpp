#include "src/store/batch.h"

#include "src/store/observation.h"

namespace tezlens {

void Batch::Add(const std::string& scope, std::string_view source, int32_t attempt,
                std::string_view records) {
  if (records.empty()) return;
  std::string& blob = scopes[scope];
  PutChunkHeader(blob, source, attempt);
  blob += records;
  bytes += scope.size() + source.size() + records.size();
  retracted.erase(scope);
}

void Batch::Retract(const std::string& scope) {
  scopes.erase(scope);
  retracted.insert(scope);
}

}  // namespace tezlens
