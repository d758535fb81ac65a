#include "src/fetch/wanted.h"

#include <algorithm>

#include "parsers/event/query_id.h"

namespace tezlens {

void Wanted::SetId(const std::string& id) {
  // A query's id holds the time of the server's clock, whose zone is at most so far ahead.
  constexpr int64_t kEarliestZoneMs = 14 * 3'600'000;
  if (const std::optional<TezId> parsed = TezId::Parse(id)) {
    application = *parsed;
  } else if (const std::optional<int64_t> made = TimeOf(id)) {
    since = std::max(since.value_or(INT64_MIN), *made - kEarliestZoneMs);
  }
}

}  // namespace tezlens
