#include "src/store/neighbours.h"

namespace tezlens {

std::vector<std::string> ApplicationsBeside(Database& database, const std::string& dag_id,
                                            int64_t at) {
  // An id without its last digits names the cluster. A time without a Z is not an epoch time.
  Statement select(database, R"(
    SELECT DISTINCT other.application_id FROM dag_rows own CROSS JOIN dag_rows other
    WHERE own.dag_id = ?1 AND other.time BETWEEN ?2 - 86400000 AND ?2
      AND other.time + other.duration_ms > ?2 AND other.started_at LIKE '%Z'
      AND other.application_id != own.application_id
      AND rtrim(other.application_id, '0123456789') = rtrim(own.application_id, '0123456789')
      AND coalesce(other.queue = own.queue, 1)
    ORDER BY 1 LIMIT 3)");
  std::vector<std::string> ids;
  for (select.With(dag_id, at); select.Step();) ids.emplace_back(select.Text(0));
  return ids;
}

}  // namespace tezlens
