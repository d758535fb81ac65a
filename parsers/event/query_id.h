#pragma once

#include <string_view>

#include "parsers/event/event.h"

namespace tezlens {

/// The Hive query id that a record states, or that its DAG name holds. Empty if there is none.
std::string_view QueryIdIn(const Fields& fields);

/// The user that Hive 4 appends to a DAG's caller id.
std::string_view CallerUserIn(const Fields& fields);

/// The account that ran Hive, which a query id starts with. Under HiveServer2 it is the server's.
std::string_view AccountOf(std::string_view query_id);

/// The second in which Hive made the id, as a clock time.
std::optional<int64_t> TimeOf(std::string_view query_id);

/// True for a failure that came while a client fetched a query's rows.
bool FailsFetch(const Event& event);

}  // namespace tezlens
