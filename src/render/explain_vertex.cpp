// The text of `explain` for one vertex: the answer first, then what it rests on.

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "rules/checks/answer.h"
#include "rules/model/settings.h"
#include "rules/units.h"
#include "src/format/table.h"
#include "src/format/terminal.h"
#include "src/render/explain.h"
#include "src/render/explain_reducers.h"
#include "src/render/vertex_label.h"
#include "src/render/waves.h"

namespace tezlens {
namespace {

/// A vertex with thousands of source groups shows this many steps that hold, and all that fail.
constexpr size_t kMaxSteps = 24;

std::string DescribeInput(const Vertex& v) {
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  if (v.input_files) add(Counted(*v.input_files, "file"));
  if (v.input_splits && *v.input_splits != v.input_files) add(Counted(*v.input_splits, "split"));
  // The counters of a vertex that failed leave out its failed tasks.
  const Number bytes = v.failed() ? Number() : v.counters.split_bytes;
  const bool weighted = v.total_length && (bytes ? *bytes != *v.total_length : v.orc);
  if (bytes || (v.total_length && !weighted)) add(HumanBytes(*(bytes ? bytes : v.total_length)));
  if (weighted) add(fmt::format("weighed as {}", HumanBytes(*v.total_length)));
  if (weighted && v.orc) text += " (ORC: an estimate of the columns read)";
  if (v.input_files > 1 && v.input_splits == *v.input_files)
    text += ". As many splits as files: small, or not splittable";
  return text;
}

std::string DescribePruning(const Pruning& p) {
  const std::string kept =
      p.directories_kept ? Counted(*p.directories_kept, "directory", "directories") : "directories";
  if (p.kind == Pruning::kCompile) {
    return p.filter.empty() ? kept + " read; no partition filter is logged"
                            : kept + " kept by " + Abridged(p.filter, 200);
  }
  const std::string sources = p.waited_for.empty()
                                  ? "another vertex"
                                  : Printable(fmt::to_string(fmt::join(p.waited_for, " and ")));
  if (!p.directories_pruned) return "at run time: still waiting for " + sources;
  const std::string waited = fmt::format(
      "after waiting {}for {}", p.waited_ms ? HumanDuration(*p.waited_ms) + " " : "", sources);
  if (!p.directories_kept)
    return fmt::format("at run time, {} removed {}", Commas(*p.directories_pruned), waited);
  return fmt::format("at run time, from {} to {} {}",
                     Commas(*p.directories_kept + *p.directories_pruned), kept, waited);
}

std::string DescribeSetting(const Setting& s, bool whole_key) {
  const bool size = s.key == kMinSizeKey || s.key == kMaxSizeKey;
  const std::string_view name =
      whole_key || !s.key.starts_with("tez.grouping.") ? s.key : s.key.substr(s.key.rfind('.') + 1);
  const auto number = [&](int64_t n) { return size ? HumanBytes(n) : Commas(n); };
  std::string text;
  if (s.basis == Setting::kUnknown) return fmt::format("{} (unknown)", name);
  if (s.basis == Setting::kBounded) {
    text = s.low && s.high
               ? fmt::format("{} ≤ {} ≤ {}", number(*s.low), name, number(*s.high))
               : fmt::format("{} {} {}", name, s.low ? "≥" : "≤", number(s.low ? *s.low : *s.high));
  } else {
    text = fmt::format("{} {} {}", name, s.basis == Setting::kAssumed ? "may be" : "=",
                       Printable(s.value));
    const int64_t bytes = size ? std::strtoll(s.value.c_str(), nullptr, 10) : 0;
    if (bytes >= 1024) text += ", " + HumanBytes(bytes);
  }
  return fmt::format("{} ({}{})", text, Name(s.basis),
                     s.note.empty() ? "" : ": " + Printable(s.note));
}

/// False for a setting that is off, or at a default that decides nothing.
bool IsWorthShowing(const Setting& s) {
  if (s.basis == Setting::kUnknown || s.basis == Setting::kAssumed)
    return s.key == kMinSizeKey || s.key == kMaxSizeKey;
  if (s.key == kByLengthKey || s.key == kByCountKey)
    return (s.value == "true") != (s.key == kByLengthKey);
  return s.key != kContainerSizeKey &&
         (s.basis != Setting::kBounded || s.key == kMinSizeKey || s.key == kMaxSizeKey);
}

void PrintFacts(std::ostream& out, const Vertex& v, const ExplainContext& context) {
  Table table;
  const std::string_view governing = GoverningSetting(v);
  if (const Setting* setting = v.FindSetting(governing))
    table.Add({"Set by", DescribeSetting(*setting, true) + "   " + ShortCite(setting->at)});
  if (const std::string input = DescribeInput(v); !input.empty()) table.Add({"Input", input});
  for (const Pruning& pruning : v.pruning) {
    const std::string alias = v.inputs.size() > 1 ? Printable(pruning.alias) + ": " : "";
    table.Add({"Pruning", alias + DescribePruning(pruning) + "   " + ShortCite(pruning.at)});
  }
  for (const Input& input : v.inputs) {
    const std::optional<int64_t> known =
        context.partitions ? context.partitions(input) : std::nullopt;
    if (known && input.directories)
      table.Add({"Partitions", fmt::format("{} of {} read", Commas(*input.directories),
                                           Counted(*known, "partition"))});
  }
  if (v.headroom_mb && v.route != Route::kReducer && !v.llap) {
    std::string age;
    if (v.headroom_age_ms) {
      age = fmt::format(", read {} {} split generation began",
                        HumanDuration(std::abs(*v.headroom_age_ms)),
                        *v.headroom_age_ms < 0 ? "after" : "before");
    }
    table.Add({"Headroom", fmt::format("{} MB{}   {}", Commas(*v.headroom_mb), age,
                                       ShortCite(v.headroom_mb.at))});
  }
  const char* label = "Settings";
  for (const Setting& setting : v.settings) {
    if (setting.key != governing && IsWorthShowing(setting))
      table.Add({std::exchange(label, ""), DescribeSetting(setting, false)});
  }
  if (v.adopted_nameless_lines)
    table.Add({"Note", "lines that name no vertex were taken to be about this one"});
  if (!table.empty()) table.Print(out << '\n');
}

std::string DescribeResult(const Step& step) {
  const Step::Result result = step.result;
  if (result == Step::kAssumed && step.logged) return "logged; the reason is assumed";
  if (result == Step::kMismatch) return Styled("MISMATCH", Style::kBad);
  if (result == Step::kUnknown) return Styled("not checked", Style::kWarning);
  return result == Step::kInRange ? "in range" : std::string(Name(result));
}

void PrintSteps(std::ostream& out, const Vertex& v) {
  Table table("llr");
  table.Add({"Step", "Recomputed", "Logged"});
  size_t hidden = 0;
  for (const Step& step : v.steps) {
    if (&step - v.steps.data() >= static_cast<ptrdiff_t>(kMaxSteps) && step.bucket &&
        step.result != Step::kMismatch) {
      ++hidden;
      continue;
    }
    std::string name(step.name);
    std::ranges::replace(name, '_', ' ');
    if (step.bucket) name += fmt::format(" #{}", *step.bucket);
    table.Add({name, step.formula, step.logged ? Commas(*step.logged) : "",
               ShortCite(step.logged.at), DescribeResult(step)});
  }
  table.Print(out << '\n');
  if (hidden > 0)
    out << fmt::format("{} of further source groups are in --format json.\n",
                       Counted(static_cast<int64_t>(hidden), "step"));
}

std::string DescribePacking(const Vertex& v) {
  if (v.groupings.size() != 1 || v.verdict == Verdict::kMismatch) return "";
  const Grouping& g = v.groupings.front();
  if (!g.desired_splits || g.Made().value_or(0) <= 0 || g.length_per_group.value_or(0) <= 0 ||
      *g.Made() == *g.desired_splits)
    return "";
  if (g.by_count.value_or(false))
    return "Groups are also limited by their number of splits (by-count).";
  if (*g.Made() < *g.desired_splits)
    return "Some splits are larger than a group, and Tez never cuts one.";
  const double fill = static_cast<double>(g.total_length.value_or(0)) /
                      static_cast<double>(*g.Made()) / static_cast<double>(*g.length_per_group);
  return fmt::format(
      "A group closes when the next split will not fit{}, so groups are {:.0f}% full.",
      g.locations > 1 ? " or its host has no more" : "", 100 * fill);
}

void PrintRemarks(std::ostream& out, const Dag& dag, const Vertex& v) {
  Table table;
  if (const std::string packing = DescribePacking(v); !packing.empty())
    table.Add({fmt::format("Why {}?", Commas(*v.groupings.front().Made())), packing});
  std::string label = "Waves";
  for (const std::string& line : DescribeWaves(dag, v)) table.Add({std::exchange(label, ""), line});
  if (v.limited_by == Limit::kSlots && !v.llap) {
    table.Add({"A rerun",
               "may get another count, as that depends on how much of the queue is free when the "
               "session starts."});
  }
  for (const Gap& gap : v.gaps) table.Add({"Missing", std::string(gap.line)});
  if (!table.empty()) table.Print(out << '\n');
}

}  // namespace

void PrintVertex(std::ostream& out, const Dag& dag, const Vertex& v,
                 const ExplainContext& context) {
  const std::string tables = TablesOf(v);
  if (HoldsOnlyScans(v)) {
    out << fmt::format("{}   {}\n{}\n", Styled(kScansLabel, Style::kBold), tables, kScansAnswer);
    return PrintFacts(out, v, context);
  }
  out << fmt::format("{}   {}{}   {}\n", Styled(VertexLabel(v), Style::kBold),
                     tables.empty() ? "" : tables + "   ",
                     v.tasks ? Counted(*v.tasks, "task") : "count unknown",
                     StyledVerdict(v.verdict));
  if (v.failed()) {
    out << Styled(Printable(*v.state), Style::kBad);
    if (v.diagnostics)
      out << ": " << Abridged(RootCause(*v.diagnostics), 300) << "   "
          << ShortCite(v.diagnostics.at);
    out << '\n';
  }
  out << Answer(v) << '\n';
  if (const std::string expected = DescribeExpectedInput(dag, v); !expected.empty())
    out << expected << '\n';
  PrintFacts(out, v, context);
  if (v.steps.size() > 1 ||
      std::ranges::any_of(v.steps, [](const Step& step) { return step.result != Step::kUnknown; }))
    PrintSteps(out, v);
  PrintRemarks(out, dag, v);
}

}  // namespace tezlens
