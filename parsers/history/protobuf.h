#pragma once

#include <cstdint>
#include <string_view>

#include "parsers/event/event.h"

namespace tezlens {

/// Adds the events of one of Tez's HistoryEventProto or Hive's HiveHookEventProto. Other messages,
/// such as those in dag_meta, add none. False if `message` is damaged.
bool DecodeProtobuf(std::string_view message, int64_t line, EventBatch& batch);

}  // namespace tezlens
