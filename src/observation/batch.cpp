#include "src/observation/batch.h"

#include <algorithm>
#include <iterator>

#include "src/observation/observation.h"

namespace tezlens {

void Batch::Add(const std::string& scope, std::string_view source, int32_t attempt,
                std::string_view events) {
  if (events.empty()) return;
  std::string& blob = scopes[scope];
  PutChunkHeader(blob, source, attempt);
  blob += events;
  bytes += scope.size() + source.size() + events.size();
  retracted.erase(scope);
}

void Batch::Retract(const std::string& scope) {
  scopes.erase(scope);
  retracted.insert(scope);
}

void Batch::Append(Batch& later) {
  for (const std::string& scope : later.retracted) Retract(scope);
  for (const auto& [scope, blob] : later.scopes) retracted.erase(scope);
  scopes.merge(later.scopes);
  for (const auto& [scope, blob] : later.scopes) scopes[scope] += blob;
  std::ranges::move(later.sources, std::back_inserter(sources));
  lists.Add(later.lists);
  bytes += later.bytes;
  later = {};
}

}  // namespace tezlens
