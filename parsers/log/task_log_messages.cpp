// What a container's JVM writes to its own logs as it dies. The AM may learn only the exit code.

#include "parsers/log/message.h"

namespace tezlens {
namespace {

const RegisterMessages kTaskLogMessages({
    // YarnUncaughtExceptionHandler, to stderr and to the log.
    {.kind = EventKind::kContainerStopped,
     .literal = "Halting due to Out Of Memory Error",
     .regex = R"((?P<diagnostics>Halting due to Out Of Memory Error))",
     .origin = Origin::kTaskLog,
     .common = true,
     .samples = {{"Halting due to Out Of Memory Error...",
                  {{"diagnostics", "Halting due to Out Of Memory Error"}}}}},
    {.kind = EventKind::kContainerStopped,
     .literal = " threw an Error.  Shutting down",
     .regex = R"( threw an Error\. Shutting down now\.*(?P<diagnostics>.*))",
     .extent = Message::kStackTrace,
     .origin = Origin::kTaskLog,
     .samples = {{"Thread Thread[main,5,main] threw an Error.  Shutting down now...\n"
                  "java.lang.OutOfMemoryError: Java heap space",
                  {{"diagnostics", "java.lang.OutOfMemoryError: Java heap space"}}}}},
    // The JVM itself, to stdout, with -XX:OnOutOfMemoryError.
    {.kind = EventKind::kContainerStopped,
     .literal = "# java.lang.OutOfMemoryError: ",
     .regex = R"(# (?P<diagnostics>java\.lang\.OutOfMemoryError: .*))",
     .origin = Origin::kTaskLog,
     .common = true,
     .samples = {{"# java.lang.OutOfMemoryError: Java heap space",
                  {{"diagnostics", "java.lang.OutOfMemoryError: Java heap space"}}}}},
});

}  // namespace
}  // namespace tezlens
