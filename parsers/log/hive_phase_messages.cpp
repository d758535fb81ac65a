// What Hive logs about the time that a query spends outside its DAGs.

#include "parsers/log/message.h"

namespace tezlens {
namespace {

/// A row of the Query Execution Summary, which hive.tez.exec.print.summary turns on.
Message SummaryRow(std::string_view name, std::string_view sample) {
  return {.kind = EventKind::kPhaseTimed,
          .literal = name,
          .regex = R"((?P<key>[A-Za-z()\s]*[a-zM)]) (?P<seconds>\d+\.\d+)s$)",
          .origin = Origin::kClient,
          .common = true,
          .samples = {{sample, {{"seconds", "1250"}}}}};
}

const RegisterMessages kHivePhaseMessages({
    {.kind = EventKind::kStageStarted,
     .literal = "Starting task [Stage-",
     .regex = R"(Starting task \[Stage-\d+:(?P<class>\w+)\] in (?P<state>serial|parallel))",
     .origin = Origin::kClient,
     .common = true,
     .samples = {{"Starting task [Stage-0:MOVE] in serial mode",
                  {{"class", "MOVE"}, {"state", "serial"}}}}},
    SummaryRow("Compile Query  ", "Compile Query                           1.25s"),
    SummaryRow("Prepare Plan  ", "Prepare Plan                            1.25s"),
    SummaryRow("Get Query Coordinator", "Get Query Coordinator (AM)              1.25s"),
    SummaryRow("Submit Plan  ", "Submit Plan                             1.25s"),
});

}  // namespace
}  // namespace tezlens
