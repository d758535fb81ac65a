// The lines of Tez's history file, each of which is one entity in JSON.

#include "parsers/history/entity.h"
#include "parsers/log/message.h"

namespace tezlens {
namespace {

size_t ParseHistoryLine(Hit& hit) {
  // Tez ends each line with the byte 1.
  const std::string_view json = hit.line.substr(0, hit.line.find_last_not_of("\x01 \t\r") + 1);
  // An entity's related entities start as it does, and are found when its line is damaged.
  if (!json.ends_with('}') || hit.before.ends_with('[') || hit.before.ends_with(',')) return 0;
  return DecodeEntity(json, hit.event.line, hit.batch) ? hit.line.size() : 0;
}

const RegisterMessages kHistoryFileMessages({
    {.kind = EventKind::kVertexInitialized,
     .literal = R"({"entity":")",
     .parse = ParseHistoryLine,
     .origin = Origin::kHistory,
     .samples = {{R"({"entity":"vertex_1700000000000_0007_1_02","entitytype":"TEZ_VERTEX_ID",)"
                  R"("events":[{"ts":7,"eventtype":"VERTEX_INITIALIZED"}],)"
                  R"("otherinfo":{"vertexName":"Map 1","initTime":7,"numTasks":3}})"
                  "\x01",
                  {{"vertex", "Map 1"}, {"inited_at", "7"}, {"tasks", "3"}}}}},
    {.kind = EventKind::kVertexConfigured,
     .literal = R"({"entityId":")",
     .parse = ParseHistoryLine,
     .origin = Origin::kHistory,
     .samples = {{R"({"entityId":"vertex_1700000000000_0007_1_02","entityType":"TEZ_VERTEX_ID",)"
                  R"("events":[{"ts":7,"eventType":"VERTEX_CONFIGURE_DONE",)"
                  R"("eventInfo":{"numTasks":2}}],"otherInfo":{}})",
                  {{"id", "vertex_1700000000000_0007_1_02"}, {"tasks", "2"}}}}},
});

}  // namespace
}  // namespace tezlens
