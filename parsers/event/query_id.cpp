#include "parsers/event/query_id.h"

#include <date/date.h>

#include <algorithm>
#include <sstream>

#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr std::string_view kUser = "_User:";
/// What follows the account: _yyyyMMddHHmmss_ and a UUID.
constexpr size_t kTail = 1 + 14 + 1 + 36;

}  // namespace

std::string_view AccountOf(std::string_view query_id) {
  if (query_id.size() <= kTail || Contains(query_id, " ")) return {};
  const std::string_view tail = query_id.substr(query_id.size() - kTail);
  const bool fits = tail[0] == '_' && std::ranges::all_of(tail.substr(1, 14), IsDigit) &&
                    tail[15] == '_' && tail[24] == '-';
  return fits ? query_id.substr(0, query_id.size() - kTail) : std::string_view();
}

std::optional<int64_t> TimeOf(std::string_view query_id) {
  if (AccountOf(query_id).empty()) return std::nullopt;
  std::istringstream digits(std::string(query_id.substr(query_id.size() - kTail + 1, 14)));
  date::sys_time<std::chrono::milliseconds> time;
  date::from_stream(digits, "%4Y%2m%2d%2H%2M%2S", time);
  const int64_t milliseconds = time.time_since_epoch().count();
  return digits && milliseconds > 0 ? std::optional(milliseconds) : std::nullopt;
}

std::string_view QueryIdIn(const Fields& fields) {
  const std::string_view stated = fields.Text(Field::kQueryId);
  if (!stated.empty()) return stated.substr(0, stated.find(kUser));
  // Up to Hive 1.2 a DAG is named QUERY_ID:COUNTER.
  const std::string_view name = fields.Text(Field::kName);
  const std::string_view id = name.substr(0, name.rfind(':'));
  return AccountOf(id).empty() ? std::string_view() : id;
}

bool FailsFetch(const Event& event) {
  return event.kind == EventKind::kQueryFailed &&
         event.fields.Text(Field::kDiagnostics).starts_with("java.io.IOException");
}

std::string_view CallerUserIn(const Fields& fields) {
  const std::string_view caller = fields.Text(Field::kQueryId);
  const size_t at = caller.find(kUser);
  return at == kNpos ? std::string_view() : caller.substr(at + kUser.size());
}

}  // namespace tezlens
