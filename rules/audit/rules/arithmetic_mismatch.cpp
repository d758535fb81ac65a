#include <fmt/core.h>

#include "rules/audit/measures.h"
#include "rules/units.h"

namespace tezlens::arithmetic_mismatch_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

A vertex's verdict is `mismatch`: no value of any setting gives the numbers that were logged. A
vertex whose verdict is `incomplete` is not judged.

### Why it matters

The log was edited or mixed with another, or this build of Hive or Tez computes differently. Either
way, predictions for the vertex are unsafe.

### What to change

Run `tezlens explain` on the DAG to see the step that fails. Collect the whole log again with
`yarn logs`. If the mismatch stays, ask the vendor what their build changes.
)";

Judgement Judge(const Subject& subject, const Rule&) {
  const Vertex& vertex = subject.vertex;
  if (vertex.verdict == Verdict::kIncomplete)
    return Judgement::Unknown("lines for each step of the count");
  if (vertex.verdict == Verdict::kConsistent) return Judgement::Quiet();

  Finding finding{.message = "The logged numbers contradict each other."};
  for (const Step& step : vertex.steps) {
    if (step.result != Step::kMismatch) continue;
    const std::string name(step.name);
    finding.message += fmt::format(" Step {}: {}", name, step.formula);
    if (step.logged) {
      finding.message += ", but the log has " + Commas(*step.logged);
      finding.evidence.push_back(Logged(name, step.logged));
    }
    finding.message += '.';
    if (step.recomputed) finding.evidence.push_back(Recomputed(name, *step.recomputed));
    if (step.low) finding.evidence.push_back(Recomputed(name + ", at least", *step.low));
    if (step.high) finding.evidence.push_back(Recomputed(name + ", at most", *step.high));
  }
  finding.advice = fmt::format(
      "See each step with `tezlens explain --id {}`. Check that the log is unedited "
      "and from one application.",
      subject.dag.id);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "arithmetic-mismatch",
    .severity = Severity::kError,
    .summary = "Logged numbers that contradict the arithmetic of Hive and Tez",
    .doc = kDoc,
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::arithmetic_mismatch_rule
