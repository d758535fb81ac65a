#include "src/store/superseded.h"

#include <algorithm>
#include <map>
#include <set>

#include "parsers/secrets/secrets.h"
#include "src/observation/observation.h"
#include "src/store/packed_scope.h"

namespace tezlens {
namespace {

/// The scopes whose key is a hash of their content.
constexpr const char* kAnonymous = R"(
  SELECT key, observations FROM scopes
  WHERE (key GLOB 'anon_*' OR key GLOB 'query/anon_*' OR key GLOB 'scan/anon_*')
    AND instr(observations, ?))";

struct AnonymousScope {
  std::string blob;
  std::vector<Observation> observations;
  std::vector<std::set<std::string>> also_in;  ///< For each observation, the scopes with a copy.
};

/// True if `copy` says what `o` does, up to where the older parser of `o` hid a credential.
bool StartsAlike(const Observation& copy, const Observation& o) {
  return std::ranges::all_of(
      std::array{Field::kName, Field::kSql, Field::kDiagnostics, Field::kPath, Field::kFilter},
      [&](Field field) {
        const std::string_view text = o.Text(field);
        return copy.Text(field).starts_with(text.substr(0, text.find(kRedacted)));
      });
}

/// A record that was cut by the end of its file is copied by the whole one at its place.
bool Copies(const Observation& copy, const Observation& o) {
  return copy.kind == o.kind && copy.time == o.time && copy.thread == o.thread &&
         (copy.fields.packed() == o.fields.packed() || (o.open && !copy.open) ||
          (copy.parser > o.parser && Contains(o.fields.packed(), kRedacted) &&
           StartsAlike(copy, o)));
}

}  // namespace

std::vector<std::string> SupersededScopes(Database& database, const std::string& source) {
  std::map<std::string, AnonymousScope> runs;
  std::multimap<int64_t, std::pair<AnonymousScope*, size_t>> by_line;
  Statement& anonymous = database.Cached(kAnonymous);
  for (anonymous.With(Blob{source}); anonymous.Step();) {
    AnonymousScope& run = runs[std::string(anonymous.Text(0))];
    run.blob = anonymous.Text(1);
    run.observations = ReadObservations(run.blob);
    // Line 0 is the note of the application that attribution adds.
    std::erase_if(run.observations, [](const Observation& o) { return o.line == 0; });
    run.also_in.resize(run.observations.size());
    for (size_t i = 0; i < run.observations.size(); ++i) {
      if (run.observations[i].source == source)
        by_line.emplace(run.observations[i].line, std::pair(&run, i));
    }
  }
  if (by_line.empty()) return {};

  Statement& all = database.Cached("SELECT key, observations FROM scopes");
  for (all.With(); all.Step();) {
    const std::string blob = UnpackedScope(all.Text(1));
    if (!Contains(blob, source)) continue;
    for (const Observation& copy : ReadObservations(blob)) {
      if (copy.source != source) continue;
      for (auto [at, end] = by_line.equal_range(copy.line); at != end; ++at) {
        const auto [run, i] = at->second;
        if (Copies(copy, run->observations[i])) run->also_in[i].emplace(all.Text(0));
      }
    }
  }

  std::vector<std::string> dropped;
  for (const auto& entry : runs) {
    const auto stays = [&](const std::string& key) {
      return key != entry.first && !std::ranges::binary_search(dropped, key);
    };
    const auto is_kept = [&](const auto& keys) { return std::ranges::any_of(keys, stays); };
    if (std::ranges::all_of(entry.second.also_in, is_kept)) dropped.push_back(entry.first);
  }
  return dropped;
}

}  // namespace tezlens
