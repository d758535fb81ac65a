#include <fmt/core.h>

#include <cmath>

#include "rules/advice/reducer_model.h"
#include "rules/audit/measures.h"
#include "rules/audit/remedy.h"
#include "rules/model/arithmetic.h"
#include "rules/model/settings.h"
#include "rules/units.h"

namespace tezlens::reducer_misfit_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

One of three kinds:

- `merged-away`: at least `min_planned` reducers were planned, and Tez merged away more than
  `merged_share` of them. Hive plans twice its estimate on purpose, so losing half is normal.
- `at-cap`: the count is `hive.exec.reducers.max`. Unless the log states that setting, the rule looks
  for its defaults, 1,009 and (Hive 0.13) 999.
- `single`: one reducer took `single_mib` or more.

### Why it matters

Hive plans reducers from the optimiser's statistics, not from the data. Too many cost partitions,
fetches and small output files; too few make the reducers the longest part of the query.

### What to change

Refresh the statistics with `ANALYZE TABLE ... COMPUTE STATISTICS FOR COLUMNS`. The finding gives the
settings for a count that fits the bytes really shuffled. A global `ORDER BY` or aggregate always has
one reducer, and only another query changes that.
)";

constexpr int64_t kMaxReducersOfHive013 = 999;

bool AtCap(const Subject& subject) {
  const Vertex& vertex = subject.vertex;
  if (vertex.reduction.origin == Reduction::Origin::kUser || *vertex.tasks <= 1) return false;
  for (const StatedSetting& setting : subject.dag.stated_settings) {
    if (setting.key == kMaxReducersKey && setting.value == std::to_string(*vertex.tasks))
      return true;
    if (setting.key == kMaxReducersKey && setting.of_dag) return false;
  }
  return *vertex.tasks == kDefaultMaxReducers || *vertex.tasks == kMaxReducersOfHive013;
}

/// The reducers that the shuffled bytes call for.
int64_t Fitting(const Vertex& vertex, const Evidence& input) {
  const int64_t target = LoggedBytesPerReducer(vertex).value_or(kDefaultBytesPerReducer);
  return WantedReducers(input.value, target, 1);
}

Finding MergedAway(const Vertex& vertex, const Number& planned) {
  return {
      .kind = "merged-away",
      .message = fmt::format("Hive planned {} and Tez merged them into {}: the optimiser expected "
                             "far more data than came.",
                             Counted(*planned, "reducer"), Commas(*vertex.tasks)),
      .evidence = {Logged("planned reducers", planned)},
      .advice =
          "Refresh the statistics of the tables with ANALYZE TABLE ... COMPUTE STATISTICS FOR "
          "COLUMNS. Until then, every upstream task cuts its output into the planned number "
          "of partitions."};
}

Finding Capped(const Vertex& vertex, const std::optional<Evidence>& input) {
  Finding finding{
      .kind = "at-cap",
      .message = fmt::format("{} is the cap of hive.exec.reducers.max, so the cap set the count.",
                             Counted(*vertex.tasks, "reducer")),
      .advice =
          "Check the statistics of the tables. If the data is really that large, raise "
          "hive.exec.reducers.max."};
  if (!input) return finding;
  const int64_t fitting = Fitting(vertex, *input);
  finding.message +=
      fmt::format(" The {} that came would fill {}.", HumanBytes(input->value), Commas(fitting));
  finding.advice =
      fitting < *vertex.tasks
          ? "The optimiser expected more: refresh the statistics with ANALYZE TABLE ... COMPUTE "
            "STATISTICS FOR COLUMNS."
          : "Allow more reducers.";
  AdviseTasks(finding, fitting);
  return finding;
}

Finding Single(const Vertex& vertex, const Evidence& input) {
  Finding finding{
      .kind = "single",
      .message = fmt::format("One reducer took all {}.", HumanBytes(input.value)),
      .advice =
          "A global ORDER BY, aggregate or window has one reducer whatever is set: add a "
          "LIMIT, or use DISTRIBUTE BY with SORT BY."};
  if (vertex.reduction.origin == Reduction::Origin::kPlan) return finding;
  finding.advice += " If the query has none, refresh the statistics, or ask for more reducers.";
  AdviseTasks(finding, Fitting(vertex, input));
  return finding;
}

Judgement Judge(const Subject& subject, const Rule& rule) {
  const Vertex& vertex = subject.vertex;
  if (ReadsFiles(vertex)) return Judgement::NotApplicable();
  if (!vertex.tasks) return Judgement::Unknown(kNoTaskCount);
  const Number& planned = vertex.reduction.before ? vertex.reduction.before : vertex.planned_tasks;
  const std::optional<Evidence> input = ShuffledBytes(vertex);

  Finding finding;
  if (planned && *planned >= rule["min_planned"] && *vertex.tasks > 0 &&
      *vertex.tasks < std::floor(*planned * (1 - rule["merged_share"]))) {
    finding = MergedAway(vertex, planned);
  } else if (AtCap(subject)) {
    finding = Capped(vertex, input);
  } else if (*vertex.tasks == 1 && !input) {
    return Judgement::Unknown("shuffle bytes");
  } else if (*vertex.tasks == 1 && input->value >= rule["single_mib"] * kMebibyte) {
    finding = Single(vertex, *input);
  } else {
    return Judgement::Quiet();
  }
  finding.evidence.push_back(Logged("reducers", vertex.tasks));
  if (input) finding.evidence.push_back(*input);
  return Judgement::Fired(std::move(finding));
}

const RegisterRule kRule{{
    .id = "reducer-misfit",
    .severity = Severity::kWarning,
    .summary = "A reducer count that does not fit the data",
    .doc = kDoc,
    .thresholds = {{"merged_share", 0.5,
                    "Fires when more than this share of the planned reducers is merged away"},
                   {"min_planned", 10, "The fewest planned reducers for `merged-away`"},
                   {"single_mib", 1024, "The least input that is too much for one reducer"}},
    .judge = Judge,
}};

}  // namespace
}  // namespace tezlens::reducer_misfit_rule
