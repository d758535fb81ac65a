// The lines that say which file the following ones come from.

#include "parsers/log/message.h"

namespace tezlens {
namespace {

const RegisterMessages kFramingMessages({
    {.kind = EventKind::kContainerLog,
     .literal = "Container: container_",
     .regex = R"(Container: (?P<id>(?P<container>container_\w+)) on )",
     .common = true,
     .samples = {{"Container: container_e09_1700000000000_0007_02_000001 on node1_8041",
                  {{"id", "appattempt_1700000000000_0007_000002"}}}}},
    {.kind = EventKind::kLogFile,
     .literal = "LogType:",
     .regex = R"(LogType: ?(?P<path>\S+))",
     .common = true,
     .samples = {{"LogType:syslog", {{"path", "syslog"}}}}},
    {.kind = EventKind::kLogFile,
     .literal = "End of LogType:",
     .regex = R"(End of LogType:\S*)",
     .samples = {{"End of LogType:syslog", {}}}},

    // Written by RepairText in place of the file names that grep puts before lines.
    {.kind = EventKind::kGrepFile,
     .literal = "\002grep file:",
     .regex = R"(\x02grep file:(?P<path>.*))",
     .samples = {{"\002grep file:logs/syslog", {{"path", "logs/syslog"}}}}},
});

}  // namespace
}  // namespace tezlens
