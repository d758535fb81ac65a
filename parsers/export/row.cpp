#include "parsers/export/row.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "parsers/log/prefix.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// The prefix of a record that the shipper took apart. Its thread tells whose line it is.
std::string RestoredPrefix(std::string_view time, std::string_view thread) {
  if (LayoutOf(time) != Layout::kIsoDate) return fmt::format("INFO [{}]: ", thread);
  const bool has_fraction = time.size() >= 23 && (time[19] == '.' || time[19] == ',');
  return fmt::format("{} INFO [{}]: ", time.substr(0, has_fraction ? 23 : 19), thread);
}

using enum Role;
// Docker and Fluent Bit call the text "log", Splunk "_raw" and Airflow 3 "event".
constexpr std::pair<std::string_view, Role> kRoles[] = {{"_raw", kText},
                                                        {"@message", kText},
                                                        {"message", kText},
                                                        {"log", kText},
                                                        {"event", kEvent},
                                                        {"event.original", kText},
                                                        {"textpayload", kText},
                                                        {"@timestamp", kStamp},
                                                        {"timestamp", kStamp},
                                                        {"_time", kStamp},
                                                        {"time", kStamp},
                                                        {"thread", kThread},
                                                        {"thread_name", kThread},
                                                        {"threadname", kThread},
                                                        {"process.thread.name", kThread},
                                                        {"log.file.path", kPath},
                                                        {"path", kPath},
                                                        {"source", kPath},
                                                        {"file", kPath},
                                                        {"logstreamname", kStream},
                                                        {"@logstream", kStream},
                                                        {"logstream", kStream},
                                                        {"host", kHost},
                                                        {"host.name", kHost},
                                                        {"hostname", kHost}};

}  // namespace

std::string TextKeys() {
  std::string pattern;
  for (const auto& [name, role] : kRoles) {
    if (role == kText || role == kEvent)
      pattern.append(pattern.empty() ? "\\Q" : "|\\Q").append(name).append("\\E");
  }
  return pattern;
}

Role RoleOf(std::string_view name) {
  std::string lower(Trimmed(name.substr(0, 100)));
  std::ranges::transform(lower, lower.begin(), [](uint8_t c) { return std::tolower(c); });
  name = lower;
  // Splunk and Elasticsearch keep a row's fields one level down.
  for (const std::string_view wrapper : {"result.", "_source.", "fields."}) {
    if (name.starts_with(wrapper)) name.remove_prefix(wrapper.size());
  }
  const auto* found = std::ranges::find(kRoles, name, &std::pair<std::string_view, Role>::first);
  return found == std::end(kRoles) ? kOther : found->second;
}

void RowFields::Set(Role role, std::string_view value, int64_t line) {
  const auto set_once = [&](std::string& field) {
    if (field.empty() && !Contains(value, "\n")) field = value.substr(0, 1000);
  };
  if (role == Role::kText && std::exchange(text_is_event_, false)) has_text_ = false;
  if (role == Role::kEvent && !has_text_) text_is_event_ = true;
  if (role == Role::kText || (role == Role::kEvent && !has_text_)) {
    // Of several, the one that is a whole record counts.
    if (has_text_ && !row_.text.empty() && (StartsRecord(row_.text) || !StartsRecord(value)))
      return;
    has_text_ = true;
    row_.text = value;
    row_.line = line;
  }
  if (role == Role::kStamp) set_once(row_.stamp);
  if (role == Role::kThread) set_once(thread_);
  if (role == Role::kHost) set_once(row_.host);
  // Log4j's JSON has a "file" too: the class that logged.
  if (role == Role::kStream || (role == Role::kPath && Contains(value, "/"))) set_once(row_.source);
}

std::optional<ExportRow> RowFields::Take() {
  if (!has_text_) return std::nullopt;
  if (!thread_.empty() && !StartsRecord(row_.text))
    row_.text.insert(0, RestoredPrefix(row_.stamp, thread_));
  return std::move(row_);
}

}  // namespace tezlens
