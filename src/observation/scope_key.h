#pragma once

// A scope is what a set of observations is about. Its key is one of:
//   application_…         an application
//   application_…/containers/N   the Nth slice of its containers
//   dag_…                 a DAG and its vertices
//   dag_…/tasks/N         the Nth slice of each of its vertices' tasks
//   anon_HASH             lines with no DAG id
//   query/ID              a Hive query
//   links/ID              the DAGs that it ran; apart, so that a new one touches no other
//   thread/HOUR/NAME      Hive's lines that no query id in their own file claims
//   scan/PARTITION        pasted pruning lines with no thread

#include <cstdint>
#include <string>
#include <string_view>

#include "parsers/tez_id.h"

namespace tezlens {

enum class ScopeType { kApplication, kContainers, kDag, kTasks, kQuery, kLinks, kUnclaimed };

/// Bounds the size of one blob, however many tasks a vertex has, or containers an application.
constexpr int32_t kTasksInScope = 2048;
constexpr int64_t kHourMs = 3'600'000;
constexpr std::string_view kAnonymousPrefix = "anon_";
constexpr std::string_view kQueryPrefix = "query/";

constexpr std::string_view kLinksPrefix = "links/";

ScopeType TypeOfScope(std::string_view key);

/// The DAG or application whose tasks or containers a scope holds, and its N.
std::string_view OwnerOfSlice(std::string_view key);
int64_t NumberOfSlice(std::string_view key);

std::string AnonymousId(uint64_t content_hash);
std::string TasksPrefix(std::string_view dag_id);
std::string TasksKey(const TezId& task);
/// The number that ends a container's id, or -1.
int32_t ContainerNumber(std::string_view container_id);
std::string ContainersKey(const TezId& application, int32_t container_number);
std::string QueryKey(std::string_view query_id);
std::string LinksKey(std::string_view query_id);
std::string ThreadKey(std::string_view thread, int64_t time);
/// Empty if `path` is no partition's.
std::string ScanKey(std::string_view path);

}  // namespace tezlens
