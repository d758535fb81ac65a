#include "src/render/doctor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ostream>
#include <set>
#include <sstream>
#include <utility>

#include "parsers/secrets/secrets.h"
#include "rules/units.h"
#include "src/format/json.h"
#include "src/format/table.h"
#include "src/format/terminal.h"

namespace tezlens {
namespace {

/// In the order of Origin, and of Layout.
constexpr std::array<std::string_view, 4> kOrigins = {"am_log", "history", "task_log", "hive"};
constexpr std::array<std::string_view, 6> kLayouts = {"bare",       "timeless", "elapsed",
                                                      "short_date", "iso_date", "rfc5424"};
constexpr int64_t kInputsShown = 100;
constexpr size_t kExamplesShown = 5;

template <typename Texts>
std::string Joined(const Texts& texts) {
  return Printable(fmt::to_string(fmt::join(texts, ", ")));
}

bool HasTrouble(const InputSummary& input) { return !input.problems.empty() || input.rejected > 0; }

void PrintInputs(std::ostream& out, const std::vector<InputSummary>& inputs) {
  // In a large folder, those with trouble get the room first, then those with records.
  const auto rank = [](const InputSummary& i) { return HasTrouble(i) ? 0 : i.records > 0 ? 1 : 2; };
  std::vector<const InputSummary*> shown;
  for (const int wanted : {0, 1, 2}) {
    for (const InputSummary& input : inputs) {
      if (rank(input) == wanted && std::ssize(shown) < kInputsShown) shown.push_back(&input);
    }
  }
  std::ranges::sort(shown);

  const bool stored = !inputs.empty() && !inputs.front().ingested_at.empty();
  Table table(stored ? "lrrr" : "lrrrr");
  table.Add(stored ? std::vector<std::string>{"Input", "Size", "Recognised", "Rejected", "Ingested"}
                   : std::vector<std::string>{"Input", "Size", "Recognised", "Rejected", "Lines",
                                              "Kind", "Layout", "Tez"});
  for (const InputSummary* i : shown) {
    table.Add({Printable(i->name), HumanBytes(i->bytes), Commas(i->records), Commas(i->rejected),
               stored ? Printable(i->ingested_at) : Commas(i->lines.value_or(0)), Joined(i->kinds),
               Joined(i->layouts), Joined(i->tez_versions)});
  }
  table.Print(out);
  if (shown.size() < inputs.size()) {
    out << fmt::format("and {} more; --format json lists all\n",
                       Commas(std::ssize(inputs) - std::ssize(shown)));
  }
  for (const InputSummary* input : shown) {
    if (!HasTrouble(*input)) continue;
    out << '\n' << Styled(Printable(input->name), Style::kWarning) << '\n';
    for (const std::string& problem : input->problems) out << "  " << Printable(problem) << '\n';
    for (const auto& [source, line, message] : input->rejections) {
      out << fmt::format("  {}:{}: a '{}' line that is cut, edited or in an unknown wording\n",
                         Printable(source), line, Abridged(message, 60));
    }
    if (stored) out << "  has rejected lines; give doctor the file itself to see where\n";
  }
}

/// What one remedy supplies, over all DAGs.
struct SharedRemedy {
  struct Supplied {
    std::string what;
    std::string first_place;
    int64_t dags = 0;  ///< That lack it.
  };

  std::string remedy;
  std::vector<Supplied> missing;
};

class MissingReport {
 public:
  void Add(const Dag* dag, const std::vector<MissingFact>& missing) {
    if (dag != nullptr) {
      ++dags_;
      complete_ += missing.empty() ? 1 : 0;
      if (!dag->tez_version.empty() && versions_.size() < kExamplesShown)
        versions_.insert(dag->tez_version);
    }
    for (const MissingFact& fact : missing) {
      if (!fact.setting.empty()) settings_.insert(fact.setting);
      auto shared = std::ranges::find(remedies_, fact.remedy, &SharedRemedy::remedy);
      if (shared == remedies_.end() && std::ssize(remedies_) >= kRemediesShown) {
        more_ = true;
        continue;
      }
      if (shared == remedies_.end()) shared = remedies_.insert(shared, {.remedy = fact.remedy});
      auto known = std::ranges::find(shared->missing, fact.what, &SharedRemedy::Supplied::what);
      if (known == shared->missing.end())
        known = shared->missing.insert(known, {fact.what, Place(dag, fact)});
      ++known->dags;
    }
  }

  void Print(std::ostream& out) const {
    if (dags_ > 0) {
      out << fmt::format("\n{}{}: {}\n", Counted(dags_, "DAG"),
                         versions_.empty() ? "" : " on Tez " + Joined(versions_),
                         complete_ == dags_ ? Styled("nothing is missing", Style::kGood)
                                            : Commas(complete_) + " with nothing missing");
    }
    for (const SharedRemedy& shared : remedies_) {
      Table table;
      const char* label = "Missing";
      for (const auto& [what, first_place, dags] : shared.missing) {
        const std::string others = dags > 1 ? " and " + Counted(dags - 1, "more DAG") : "";
        table.Add({std::exchange(label, ""), what, first_place + others});
      }
      table.Print(out << '\n');
      out << "Get it   " << Styled(Printable(shared.remedy), Style::kBold) << '\n';
    }
    if (more_) out << "\nMore is missing; --format json lists all, and --id picks one.\n";
    if (!settings_.empty()) out << "\nTo have later runs log what is missing:\n";
    for (const std::string_view setting : settings_) {
      std::istringstream lines{std::string(setting)};
      for (std::string line; std::getline(lines, line);) out << "  " << line << '\n';
    }
  }

 private:
  static constexpr int64_t kRemediesShown = 20;

  static std::string Place(const Dag* dag, const MissingFact& fact) {
    if (dag == nullptr) return "";
    std::string name = dag->anonymous ? "a run with no id" : Printable(dag->id);
    if (fact.vertices.empty()) return name;
    return fmt::format("{} ({})", name,
                       fact.vertices.size() <= kExamplesShown
                           ? Joined(fact.vertices)
                           : Counted(std::ssize(fact.vertices), "vertex", "vertices"));
  }

  int64_t dags_ = 0;
  int64_t complete_ = 0;
  std::set<std::string> versions_;
  std::vector<SharedRemedy> remedies_;
  std::set<std::string_view> settings_;
  bool more_ = false;
};

void WriteInput(JsonWriter& json, const InputSummary& input) {
  json.BeginObject().Member("source", input.name).Text("status", input.status);
  json.Member("bytes", input.bytes).Member("lines", input.lines);
  json.Member("records", input.records).Member("rejected", input.rejected);
  json.Member("long_lines", input.long_lines).Text("ingested_at", input.ingested_at);
  const auto if_read = [&](std::string_view key, const auto& values) {
    input.lines ? json.Member(key, values) : json.Key(key).Null();
  };
  if_read("kinds", input.kinds);
  if_read("layouts", input.layouts);
  if_read("tez_versions", input.tez_versions);
  if_read("problems", input.problems);
  json.Key("rejections").BeginArray();
  for (const auto& [source, line, message] : input.rejections) {
    json.BeginObject().Member("source", source).Member("line", line);
    json.Member("message", message).EndObject();
  }
  json.EndArray().EndObject();
}

}  // namespace

InputSummary Summarise(const InputReport& report) {
  InputSummary input{.name = WithoutSecrets(report.name),
                     .status = !report.skipped.empty()                       ? "skipped"
                               : report.damaged                              ? "damaged"
                               : report.bytes == 0 && !report.errors.empty() ? "not_text"
                                                                             : "read",
                     .bytes = static_cast<int64_t>(report.bytes),
                     .lines = report.lines,
                     .records = report.records,
                     .rejected = report.rejected,
                     .long_lines = report.long_lines,
                     .tez_versions = {report.versions.begin(), report.versions.end()}};
  if (!report.skipped.empty()) input.problems.push_back("skipped: " + report.skipped);
  for (const Error& error : report.errors)
    input.problems.push_back(
        fmt::format("{}: {}; {}", error.what(), error.cause(), error.remedy()));
  if (report.more_errors > 0)
    input.problems.push_back("and " + Commas(report.more_errors) + " more");
  input.problems.insert(input.problems.end(), report.notes.begin(), report.notes.end());
  for (std::string& problem : input.problems) problem = WithoutSecrets(problem);
  for (const auto& [source, line] : report.first_rejections)
    input.rejections.push_back({WithoutSecrets(source), line.line, line.literal});
  for (size_t i = 0; i < kOrigins.size(); ++i) {
    if (report.origins[i] > 0) input.kinds.push_back(kOrigins[i]);
  }
  for (size_t i = 0; i < kLayouts.size(); ++i) {
    if ((report.layouts >> i & 1) != 0) input.layouts.push_back(kLayouts[i]);
  }
  return input;
}

void PrintDoctorText(std::ostream& out, const std::vector<InputSummary>& inputs,
                     const std::function<void(const MissingVisitor&)>& for_each) {
  PrintInputs(out, inputs);
  MissingReport report;
  for_each(
      [&](const Dag* dag, const std::vector<MissingFact>& missing) { report.Add(dag, missing); });
  report.Print(out);
}

void PrintDoctorJson(std::ostream& out, const std::vector<InputSummary>& inputs,
                     const std::function<void(const MissingVisitor&)>& for_each) {
  JsonWriter json(out);
  json.BeginObject().Member("format_version", kJsonFormatVersion).Key("inputs").BeginArray();
  for (const InputSummary& input : inputs) WriteInput(json, input);
  json.EndArray().Key("missing").BeginArray();
  int64_t dags = 0;
  for_each([&](const Dag* dag, const std::vector<MissingFact>& missing) {
    dags += dag != nullptr ? 1 : 0;
    for (const MissingFact& fact : missing) {
      json.BeginObject().Text("application_id", dag != nullptr ? dag->application_id : "");
      json.Text("dag_id", dag != nullptr ? dag->id : "").Member("vertices", fact.vertices);
      json.Member("what", fact.what).Member("remedy", fact.remedy).Text("setting", fact.setting);
      json.EndObject();
    }
  });
  json.EndArray().Member("dags", dags).EndObject();
}

}  // namespace tezlens
