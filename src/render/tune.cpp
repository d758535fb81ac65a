#include "src/render/tune.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "rules/units.h"
#include "src/format/json.h"
#include "src/format/terminal.h"
#include "src/format/wrap.h"
#include "src/render/whatif_time.h"

namespace tezlens {
namespace {

using tuning::AdvisedChange;
using tuning::Goal;
using tuning::Tuning;

/// Some clients end a statement at a semicolon or open a string at a quote even in a comment, so
/// text from the logs must have neither. Nor may it hold a variable for Hive to substitute.
void PrintComment(std::ostream& out, std::string text) {
  std::ranges::replace(text, ';', ',');
  std::ranges::replace_if(
      text, [](char c) { return c == '\n' || c == '\\'; }, ' ');
  for (size_t at = 0; (at = text.find_first_of("'\"$", at)) != std::string::npos;)
    text.replace(at, 1, text[at] == '$' ? "" : "’");
  PrintWrapped(out, text, "-- ");
}

std::string GainOf(const AdvisedChange& change, Goal goal) {
  if (goal == Goal::kTime) return "about " + HumanDuration(std::max<int64_t>(change.saved_ms, 0));
  return "about " + Counted((change.saved_mb_seconds.value_or(0) + 512) / 1024, "GiB-second");
}

std::vector<std::string> PresumedKeys(const SettingValues& undo) {
  std::vector<std::string> keys;
  const SettingValues named = undo.AsStatementsNameThem();
  for (const auto& [key, value] : named) {
    if (named.Presumed(key)) keys.push_back(key);
  }
  return keys;
}

/// With the names that the statements use, so that a program can set them too.
void WriteStatements(JsonWriter& json, std::string_view key, const SettingValues& values) {
  WriteSettings(json, key, values.AsStatementsNameThem());
}

void PrintChange(std::ostream& out, const AdvisedChange& change, size_t number, Goal goal) {
  PrintComment(out << '\n', fmt::format("{}. {} Saves {}{}.", number, change.reason,
                                        GainOf(change, goal), number > 1 ? " more" : ""));
  if (change.set.NeedNewSession())
    PrintComment(out,
                 "This needs a new session: set it before the first query. Later, SET is ignored.");
  if (const std::string note = WhitelistNote(change.set); !note.empty()) PrintComment(out, note);
  out << change.set.Statements("\n") << "\n-- Undo: " << change.undo.Statements() << '\n';
  if (const std::vector<std::string> keys = PresumedKeys(change.undo); !keys.empty()) {
    PrintComment(out, fmt::format("The logs do not show the old value of {}. To see it, run SET "
                                  "with the name alone first.",
                                  fmt::join(keys, " or ")));
  }
}

}  // namespace

void PrintTuning(std::ostream& out, const Dag& dag, const Tuning& tuning, Goal goal, int64_t runs) {
  const simulation::Forecast& forecast = tuning.forecast;
  PrintComment(out,
               fmt::format("{}{}{}", dag.id, dag.sql.empty() ? "" : ": ", Abridged(dag.sql, 60)));
  if (!forecast.duration_ms)
    return PrintComment(out, fmt::format("No advice: {}.", forecast.missing));
  const int64_t now_ms = dag.duration_ms.value_or(0);
  if (tuning.changes.empty()) {
    PrintComment(out, fmt::format("No setting would save 10% of its {}. Nothing to set.",
                                  goal == Goal::kCost ? "memory at nearly the same time"
                                  : now_ms < 10'000   ? HumanDuration(now_ms) + ", and a second"
                                                      : HumanDuration(now_ms)));
  } else {
    PrintComment(out, "Expect " + TimeChange(now_ms, *forecast.duration_ms) + ".");
    if (const std::string memory = MemoryChange(dag, forecast); !memory.empty())
      PrintComment(out, "Memory: " + memory + ".");
    if (runs > 1) {
      const int64_t gain = tuning.Gain(goal) * runs;
      PrintComment(
          out, fmt::format(
                   "The query ran {}. At this gain, that is {} in all.", Counted(runs, "time"),
                   goal == Goal::kTime ? HumanDuration(gain) : Counted(gain / 1024, "GiB-second")));
    }
  }
  for (size_t i = 0; i < tuning.changes.size(); ++i)
    PrintChange(out, tuning.changes[i], i + 1, goal);

  std::vector<std::string> closing;
  for (const simulation::VertexForecast& vertex : forecast.vertices) {
    if (IsNotable(vertex, dag) && vertex.span_ms.best > vertex.span_ms_now)
      closing.push_back(fmt::format("{} gets slower: {}.", vertex.vertex->name,
                                    TimeChange(vertex.span_ms_now, vertex.span_ms)));
  }
  for (const tuning::LastingFix& fix : tuning.lasting_fixes)
    closing.push_back("Lasting fix: " + fix.advice);
  for (const std::string& note : tuning.notes) closing.push_back("Note: " + note);
  if (!closing.empty() && !tuning.changes.empty()) out << '\n';
  for (const std::string& line : closing) PrintComment(out, line);
}

void WriteTuning(JsonWriter& json, const Dag& dag, const Tuning& tuning, int64_t runs) {
  WriteForecast(json.BeginObject(), dag, tuning.forecast);
  json.Member("runs", runs);
  WriteStatements(json, "set", tuning.Set());
  WriteStatements(json, "undo", tuning.Undo());
  json.Objects("changes", tuning.changes, [&](const AdvisedChange& change) {
    json.Member("kind", change.kind);
    WriteStatements(json, "set", change.set);
    WriteStatements(json, "undo", change.undo);
    json.Member("undo_assumed", PresumedKeys(change.undo))
        .Member("vertices", change.vertices)
        .Member("reason", change.reason)
        .Member("saved_ms", change.saved_ms)
        .Member("saved_mb_seconds", change.saved_mb_seconds)
        .Member("new_session", change.set.NeedNewSession())
        .Member("whitelisted", change.set.NotWhitelisted().empty());
  });
  json.Objects("lasting_fixes", tuning.lasting_fixes, [&](const tuning::LastingFix& fix) {
    json.Member("kind", fix.kind).Member("vertex", fix.vertex).Member("advice", fix.advice);
  });
  json.Member("notes", tuning.notes).EndObject();
}

}  // namespace tezlens
