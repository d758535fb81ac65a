#include "src/observation/scope_key.h"

#include <fmt/core.h>

#include "parsers/text.h"

namespace tezlens {

ScopeType TypeOfScope(std::string_view key) {
  if (key.starts_with("application_"))
    return Contains(key, "/") ? ScopeType::kContainers : ScopeType::kApplication;
  if (key.starts_with(kLinksPrefix)) return ScopeType::kLinks;
  if (key.starts_with(kQueryPrefix)) return ScopeType::kQuery;
  if (!key.starts_with("dag_") && !key.starts_with(kAnonymousPrefix)) return ScopeType::kUnclaimed;
  return Contains(key, "/") ? ScopeType::kTasks : ScopeType::kDag;
}

std::string_view OwnerOfSlice(std::string_view key) { return key.substr(0, key.find('/')); }

int64_t NumberOfSlice(std::string_view key) {
  key.remove_prefix(key.rfind('/') + 1);
  return TakeInteger(key).value_or(0);
}

std::string AnonymousId(uint64_t content_hash) {
  return fmt::format("{}{:016x}", kAnonymousPrefix, content_hash);
}

std::string TasksPrefix(std::string_view dag_id) { return std::string(dag_id) + "/tasks/"; }

std::string TasksKey(const TezId& task) {
  return TasksPrefix(task.DagId()) + std::to_string(task.task / kTasksInScope);
}

int32_t ContainerNumber(std::string_view container_id) {
  container_id.remove_prefix(container_id.rfind('_') + 1);
  const int64_t number = TakeInteger(container_id).value_or(-1);
  return container_id.empty() && number == static_cast<int32_t>(number) ? number : -1;
}

std::string ContainersKey(const TezId& application, int32_t container_number) {
  return application.ApplicationId() + "/containers/" +
         std::to_string(container_number / kTasksInScope);
}

std::string QueryKey(std::string_view query_id) {
  return std::string(kQueryPrefix).append(query_id);
}

std::string LinksKey(std::string_view query_id) {
  return std::string(kLinksPrefix).append(query_id);
}

std::string ThreadKey(std::string_view thread, int64_t time) {
  return fmt::format("thread/{}/{}", time / kHourMs, thread);
}

std::string ScanKey(std::string_view path) {
  const size_t equals = path.find('=');
  if (equals == kNpos) return "";
  return "scan/" + std::string(path.substr(path.rfind('/', equals) + 1));
}

}  // namespace tezlens
