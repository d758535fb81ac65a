#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "rules/audit/measures.h"
#include "rules/audit/remedy.h"
#include "rules/checks/answer.h"
#include "rules/model/settings.h"

namespace tezlens::init_failed_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

An input initializer failed. The finding quotes the innermost exception of the vertex's diagnostics.

### Why it matters

The query fails before a task runs. With no task log to look at, the cause is easy to miss.

### What to change

That depends on the cause. The finding has advice for `tez.grouping.min-size` above
`tez.grouping.max-size` (setting only max-size, below 50 MiB, is enough), for both ways of grouping
turned off, a negative headroom, a missing path, refused access, a throttled object store and an AM
out of memory.
)";

struct Cause {
  std::string_view kind;
  std::array<std::string_view, 3> signs;
  std::string_view advice;
};

constexpr std::string_view kSizeLimits = "size-limits";
constexpr std::string_view kNoGrouping = "no-grouping";

constexpr std::array<Cause, 7> kCauses{{
    {kSizeLimits,
     {"Invalid max/min group lengths"},
     "tez.grouping.min-size must be positive, and no larger than tez.grouping.max-size."},
    {kNoGrouping, {"None of the grouping parameters"}, "Tez must group by length or by count."},
    {"negative-headroom",
     {"Illegal Capacity: -"},
     "The AM saw a negative headroom, and asked for a negative number of tasks. Run the query in "
     "a new session once the queue has room."},
    {"out-of-memory",
     {"OutOfMemoryError"},
     "The AM ran out of memory. Read fewer files, or raise tez.am.resource.memory.mb for a new "
     "session."},
    {"access",
     {"AccessControlException", "AccessDenied", "Permission denied"},
     "Give the query's user the right to list and read the table's location."},
    {"throttled",
     {"SlowDown", "Slow Down", "reduce your request rate"},
     "The object store throttled the listing. Read fewer partitions, or run fewer scans at once."},
    {"missing-path",
     {"FileNotFoundException", "does not exist"},
     "Restore the path, or drop the partition that points to it. If another job rewrites the "
     "table, run after it."},
}};

/// The positive number behind `label`, as it is written.
std::string_view NumberAfter(std::string_view text, std::string_view label) {
  const size_t at = text.find(label);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + label.size());
  return text.starts_with('0') ? "" : text.substr(0, text.find_first_not_of("0123456789"));
}

Judgement Judge(const Subject& subject, const Rule&) {
  const Vertex& vertex = subject.vertex;
  if (!vertex.init_failed) {
    if (!ReadsFiles(vertex)) return Judgement::NotApplicable();
    return vertex.state || vertex.tasks ? Judgement::Quiet() : Judgement::Unknown("vertex state");
  }

  constexpr size_t kLongestCause = 300;
  const std::string diagnostics = vertex.diagnostics.value_or("");
  const std::string exception = RootCause(diagnostics);
  Finding finding{
      .message = fmt::format("Making the splits of {} failed{}", ScanName(vertex),
                             exception.empty() ? "; these logs do not say why."
                                               : ": " + Clipped(exception, kLongestCause)),
      .evidence = {Logged("failed initializers",
                          {1, vertex.diagnostics ? vertex.diagnostics.at : vertex.state.at})},
      .advice = "The stack trace follows 'initializer failed' in the AM's log."};
  const auto cause = std::ranges::find_if(kCauses, [&](const Cause& known) {
    return std::ranges::any_of(known.signs, [&](std::string_view sign) {
      return !sign.empty() && diagnostics.find(sign) != std::string::npos;
    });
  });
  if (cause != kCauses.end()) {
    finding.kind = cause->kind;
    finding.advice = cause->advice;
  }
  const std::string_view max_size = NumberAfter(diagnostics, " max: ");
  if (finding.kind == kSizeLimits && !max_size.empty()) {
    AdviseSetting(finding, kMinSizeKey, std::string(max_size));
  } else if (finding.kind == kNoGrouping) {
    AdviseSetting(finding, kByLengthKey, "true");
  }
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "init-failed",
    .severity = Severity::kError,
    .summary = "A vertex that failed while its splits were made",
    .doc = kDoc,
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::init_failed_rule
