#include <fmt/core.h>

#include "rules/audit/measures.h"
#include "rules/audit/remedy.h"
#include "rules/model/settings.h"
#include "rules/units.h"

namespace tezlens::no_headroom_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

The split generator saw 0 slots or fewer: the AM's headroom was unknown, negative, or less than one
task's memory.

### Why it matters

With 0 slots the size limits alone set the count, so the vertex runs as a few large tasks however
much room there is later. With fewer than 0, Tez 0.8.4 and later fail the vertex.

### What to change

Run the query in a new session once the queue has room; an AM keeps its first headroom for life. If
the headroom is positive but too small, lower `hive.tez.container.size`. `tez.grouping.split-count`
makes the count independent of the headroom.
)";

Judgement Judge(const Subject& subject, const Rule&) {
  const Vertex& vertex = subject.vertex;
  if (!vertex.available_slots && !MayBeGrouped(vertex)) return Judgement::NotApplicable();
  const std::optional<Evidence> slots = SlotsOf(subject);
  // A headroom of 0 is read again, but a negative one stays, whatever a task needs.
  const bool negative = !vertex.llap && vertex.headroom_mb.value_or(0) < 0;
  if (!slots && !negative) return Judgement::Unknown(kNoSlots);
  if (slots && slots->value > 0) return Judgement::Quiet();

  Finding finding{.message = "The AM read a negative headroom, which leaves no slots.",
                  .advice = "Run the query in a new session once the queue has room."};
  if (slots) {
    finding.message = fmt::format(
        "The split generator saw {}, so the count cannot follow the size of the cluster.",
        Counted(slots->value, "slot"));
    finding.evidence = {*slots};
  }
  if (vertex.headroom_mb && !vertex.llap) {
    finding.evidence.push_back(Logged("headroom", vertex.headroom_mb, Evidence::kMegabytes));
    if (*vertex.headroom_mb > 0) {
      finding.advice += " This AM keeps a headroom that is less than one hive.tez.container.size.";
    }
  }
  if (vertex.task_memory_mb) {
    finding.evidence.push_back(Logged("task memory", vertex.task_memory_mb, Evidence::kMegabytes));
  }
  if (vertex.tasks) finding.evidence.push_back(Logged("tasks", vertex.tasks));
  // A task for each block is what an idle cluster would roughly have given.
  const int64_t blocks = vertex.total_length.value_or(0) / kDefaultBlockSize;
  if (vertex.tasks && blocks > *vertex.tasks) AdviseTasks(finding, blocks);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "no-headroom",
    .severity = Severity::kError,
    .summary = "Splits grouped for a queue with no room",
    .doc = kDoc,
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::no_headroom_rule
