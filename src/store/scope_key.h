#pragma once

// A scope is what a set of observations is about. Its key is one of:
//   application_…         an application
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

enum class ScopeType { kApplication, kDag, kTasks, kQuery, kLinks, kUnclaimed };

/// Bounds the size of one blob, however many tasks a vertex has.
constexpr int32_t kTasksInScope = 2048;
constexpr int64_t kHourMs = 3'600'000;
constexpr std::string_view kAnonymousPrefix = "anon_";
constexpr std::string_view kQueryPrefix = "query/";

constexpr std::string_view kLinksPrefix = "links/";

ScopeType TypeOfScope(std::string_view key);

std::string AnonymousId(uint64_t content_hash);
std::string TasksPrefix(std::string_view dag_id);
std::string TasksKey(const TezId& task);
std::string QueryKey(std::string_view query_id);
std::string LinksKey(std::string_view query_id);
std::string ThreadKey(std::string_view thread, int64_t time);
/// Empty if `path` is no partition's.
std::string ScanKey(std::string_view path);

}  // namespace tezlens
