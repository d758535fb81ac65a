#include "rules/task.h"

#include <algorithm>

namespace tezlens {
namespace {

std::optional<int64_t> Between(std::optional<int64_t> from, std::optional<int64_t> to) {
  if (!from || !to || *to < *from) return std::nullopt;
  return *to - *from;
}

}  // namespace

std::optional<int64_t> Attempt::duration_ms() const { return Between(started_at, finished_at); }

std::string_view Attempt::locality() const {
  if (!counters.names) return {};
  constexpr std::string_view kEnd = "_TASKS";
  for (const auto& [group, name] : *counters.names) {
    const std::string_view text = name;
    if (text == "DATA_LOCAL_TASKS" || text == "RACK_LOCAL_TASKS" || text == "OTHER_LOCAL_TASKS") {
      if (counters[name] > 0) return text.substr(0, name.size() - kEnd.size());
    }
  }
  return {};
}

std::optional<int64_t> Task::duration_ms() const { return Between(started_at, finished_at); }

const Attempt* Task::FinalAttempt() const {
  const auto succeeded = std::find_if(attempts.rbegin(), attempts.rend(),
                                      [](const Attempt& a) { return a.state == "SUCCEEDED"; });
  if (succeeded != attempts.rend()) return &*succeeded;
  return attempts.empty() ? nullptr : &attempts.back();
}

std::optional<int64_t> YarnContainer::duration_ms() const {
  return Between(launched_at, stopped_at);
}

}  // namespace tezlens
