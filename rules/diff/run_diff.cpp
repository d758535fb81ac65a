#include "rules/diff/run_diff.h"

#include <fmt/core.h>

#include <map>

#include "rules/advice/pairing.h"
#include "rules/advice/waves.h"
#include "rules/path/activity.h"
#include "rules/task_times.h"
#include "rules/units.h"

namespace tezlens {
namespace {

/// A smaller change in a quantity is not offered as a reason.
constexpr double kTelling = 1.2;

/// A quantity that explains more time in a phase by growing, and what it counts.
struct PhaseMeasure {
  std::string_view phase;
  std::string_view key;
  std::string_view noun;
};

constexpr PhaseMeasure kPhaseMeasures[] = {{"splits", "input_files", "files"},
                                           {"launch", "containers", "containers"},
                                           {"retry", "failed_attempts", "failed attempts"}};

/// From when a vertex could work until its last task ended.
std::optional<int64_t> WorkingTime(const Dag& dag, const Vertex& vertex) {
  std::optional<int64_t> first;
  std::optional<int64_t> last;
  for (const Task& task : vertex.task_list) {
    if (task.started_at > 0 && (!first || task.started_at < first)) first = task.started_at;
    last = std::max(last, task.finished_at);
  }
  if (!first || last < first) return std::nullopt;
  const int64_t from = std::clamp(InputsReadyAt(dag, vertex).value_or(*first), *first, *last);
  return Summable(*last - from);
}

/// Finds the causes of a change in one direction.
class Causes {
 public:
  Causes(const Dag& before, const Dag& after, const RunDiff& diff)
      : before_(before), after_(after), diff_(diff), slower_(diff.time.change() > 0) {}

  std::vector<TimeCause> Find() {
    // The path may pass through other vertices in each run, so a phase counts by its sum.
    std::map<std::string, int64_t> by_phase;
    for (const TimePart& part : diff_.time.parts) by_phase[part.phase] += Along(part.change());
    for (const auto& [phase, milliseconds] : by_phase) {
      if (milliseconds <= 0 || phase == "unknown") continue;
      phase == "run" ? AddVertices(milliseconds) : AddPhase(phase, milliseconds);
    }
    std::ranges::stable_sort(causes_, std::greater(), &TimeCause::ms);
    return std::move(causes_);
  }

 private:
  int64_t Along(int64_t change) const { return slower_ ? change : -change; }
  bool With(const Measure& m) const { return slower_ ? m.Grew(kTelling) : m.Shrank(kTelling); }
  bool Against(const Measure& m) const { return slower_ ? m.Shrank(kTelling) : m.Grew(kTelling); }
  std::string By(int64_t milliseconds) const {
    return HumanDuration(milliseconds) + (slower_ ? " longer" : " less");
  }

  void AddPhase(const std::string& phase, int64_t milliseconds) {
    std::string text = fmt::format("{} took {}", Activity(phase), By(milliseconds));
    for (const PhaseMeasure& each : kPhaseMeasures) {
      if (each.phase != phase) continue;
      const Measure& measure =
          MeasureNamed(phase == "splits" ? diff_.data : diff_.containers, each.key);
      if (With(measure)) text += fmt::format(" ({} {})", measure.Text(), each.noun);
    }
    causes_.push_back({phase, "", milliseconds, text});
  }

  /// A vertex is credited with no more than its own time changed, since it may only have taken
  /// another's place on the path.
  void AddVertices(int64_t total) {
    std::map<std::pair<std::string, std::string>, VertexPair> pairs;
    for (const auto& [a, b] : PairVertices(before_, after_))
      pairs[{a != nullptr ? a->name : "", (b != nullptr ? b : a)->name}] = {a, b};
    int64_t left = total;
    for (const TimePart& part : diff_.time.parts) {
      const auto pair = pairs.find({part.vertex_before, part.vertex});
      if (part.phase != "run" || part.vertex.empty() || pair == pairs.end()) continue;
      const auto [a, b] = pair->second;
      int64_t credit = std::min(Along(part.change()), left);
      if (a != nullptr && b != nullptr) {
        const std::optional<int64_t> first = WorkingTime(before_, *a);
        const std::optional<int64_t> second = WorkingTime(after_, *b);
        if (first && second) credit = std::min(credit, Along(*second - *first));
      }
      if (credit <= 0) continue;
      left -= credit;
      causes_.push_back({"run", part.vertex, credit, VertexText(part.vertex, a, b, credit)});
    }
    if (left > 0) {
      const std::string_view which = left < total ? "other tasks" : "tasks";
      causes_.push_back({"run", "", left, fmt::format("running {} took {}", which, By(left))});
    }
  }

  std::string VertexText(const std::string& name, const Vertex* a, const Vertex* b,
                         int64_t milliseconds) const {
    if (a == nullptr)
      return fmt::format("{}, which is new in the plan, added {}", name,
                         HumanDuration(milliseconds));
    if (b == nullptr)
      return fmt::format("{} is gone from the plan, which saved {}", name,
                         HumanDuration(milliseconds));
    return fmt::format("{} took {}{}", name, By(milliseconds), Circumstance(*a, *b));
  }

  /// The first difference between the vertices that works in the direction of the change.
  std::string Circumstance(const Vertex& a, const Vertex& b) const {
    // As when a join became a map join: the name then stands for other work.
    if (!before_.edges.empty() && !after_.edges.empty() && a.upstream.size() != b.upstream.size()) {
      return fmt::format(" in another plan, where {} it instead of {}",
                         Counted(std::ssize(b.upstream), "vertex feeds", "vertices feed"),
                         a.upstream.size());
    }
    const Measure input = CompareInput(a, b);
    if (With(input))
      return fmt::format(" on {} data ({})", slower_ ? "more" : "less", input.Text());
    const Measure tasks{.before = a.tasks, .after = b.tasks};
    const std::optional<Waves> x = WavesAsRun(a);
    const std::optional<Waves> y = WavesAsRun(b);
    const bool waves = x && y && !x->includes_queued && !y->includes_queued;
    const bool narrower = waves && Against({.before = x->peak, .after = y->peak});
    if (narrower && !Against(tasks)) {
      return fmt::format(" with {} at once instead of {}", Counted(y->peak, "task"),
                         Commas(x->peak));
    }
    if (tasks.Moved(kTelling))
      return fmt::format(" as {} instead of {}", Counted(*b.tasks, "task"), Commas(*a.tasks));
    const TaskTimes first(a, InputsReadyAt(before_, a));
    const TaskTimes second(b, InputsReadyAt(after_, b));
    const Measure slowest{
        .unit = Measure::kMilliseconds, .before = first.slowest_ms, .after = second.slowest_ms};
    if (first.known && second.known && With(slowest) &&
        !With({.before = first.median_ms, .after = second.median_ms}))
      return fmt::format(" in its slowest task ({})", slowest.Text());
    constexpr double kSame = 1.05;
    return input.before && input.after && !input.Moved(kSame) ? " on as much data" : "";
  }

  const Dag& before_;
  const Dag& after_;
  const RunDiff& diff_;
  bool slower_;
  std::vector<TimeCause> causes_;
};

}  // namespace

RunDiff::RunDiff(const Dag& before, const Dag& after)
    : time(CompareTimes(before, after)),
      settings(CompareSettings(before, after)),
      data(CompareData(before, after)),
      containers(CompareContainers(before, after)) {
  for (const auto& [a, b] : PairVertices(before, after)) {
    if (a != nullptr && b != nullptr) inputs.push_back(CompareInput(*a, *b));
  }
  if (time.change() != 0) causes = Causes(before, after, *this).Find();
  // Beside time that the logs do not show, a trifle must not pass for the cause.
  std::erase_if(causes, [&](const TimeCause& c) { return c.ms * 10 < std::abs(time.change()); });
}

std::string RunDiff::Why() const {
  const int64_t change = std::abs(time.change());
  int64_t unknown = 0;
  for (const TimePart& part : time.parts) unknown += part.phase == "unknown" ? part.change() : 0;
  const bool hidden = (time.change() > 0 ? unknown : -unknown) * 2 > change;
  if (causes.empty()) {
    return hidden ? "the logs do not show where inside the DAG"
                  : "no one phase or vertex stands out";
  }
  std::string why = causes[0].text;
  int64_t named = causes[0].ms;
  if (causes.size() > 1 && named * 4 < change * 3) {
    why += ", and " + causes[1].text;
    named += causes[1].ms;
  }
  if (hidden) return why + ", but the logs do not show where most of the change came from";
  return named * 3 < change * 2 ? why + "; the rest came in smaller parts" : why;
}

}  // namespace tezlens
