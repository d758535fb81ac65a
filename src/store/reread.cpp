#include "src/store/reread.h"

#include <xxhash.h>

#include <algorithm>
#include <map>

#include "parsers/moved_line.h"
#include "src/observation/observation.h"
#include "src/observation/scope_key.h"
#include "src/store/packed_scope.h"
#include "src/store/stored_scopes.h"
#include "src/store/writer.h"

namespace tezlens {
namespace {

/// Lines that are looked for in one pass over the database.
constexpr size_t kLinesAtOnce = 2'000'000;
constexpr size_t kRetractedAtOnce = 4 << 20;

uint64_t LineOf(const Observation& o) {
  const int64_t place[] = {CitedLine(o.line), o.time};
  return XXH3_64bits_withSeed(o.source.data(), o.source.size(), XXH3_64bits(place, sizeof place));
}

class Sweep {
 public:
  explicit Sweep(Database& database) : database_(database) {}

  void Run() {
    Statement old(
        database_,
        "SELECT key, observations FROM scopes WHERE key > ? AND oldest_parser < ? ORDER BY key");
    // Empty text would be bound as NULL.
    for (std::string after = " "; !after.empty();) {
      std::vector<std::string> keys;
      std::vector<uint64_t> doubtful;
      std::string last;
      for (old.With(after, kParserVersion); doubtful.size() < kLinesAtOnce && old.Step();) {
        bool touched = false;
        const std::string blob = UnpackedScope(old.Text(1));
        for (const Observation& o : ReadObservations(blob)) {
          const Evidence evidence = EvidenceOn(o);
          touched |= evidence != kKept;
          if (evidence == kDoubtful) doubtful.push_back(LineOf(o));
        }
        last = old.Text(0);
        if (touched) keys.push_back(last);
      }
      old.Reset();
      after = doubtful.size() < kLinesAtOnce ? "" : last;
      Drop(keys, ReadAgain(std::move(doubtful)));
    }
  }

 private:
  enum Evidence { kKept, kDoubtful, kReplaced };

  Evidence EvidenceOn(const Observation& o) {
    if (o.parser >= kParserVersion) return kKept;
    if (o.source != source_) Find(o.source);
    if (!reread_) return kKept;
    if (only_version_) return kReplaced;
    return o.time != kNoTime || same_stamp_ ? kDoubtful : kKept;
  }

  /// A file inside an archive is cited after the archive's name and a "!".
  void Find(std::string_view source) {
    source_ = source;
    Statement& select =
        database_.Cached("SELECT same_stamp, only_version FROM reread_sources WHERE source = ?");
    for (size_t end = source.size(); end > 0 && end != kNpos; end = source.rfind('!', end - 1)) {
      reread_ = select.With(source.substr(0, end)).Step();
      same_stamp_ = reread_ && select.Integer(0) == 1;
      only_version_ = reread_ && select.Integer(1) == 1;
      if (reread_) break;
    }
    select.Reset();
  }

  /// Those of `lines` that this parser has stored something for, sorted.
  std::vector<uint64_t> ReadAgain(std::vector<uint64_t> lines) {
    std::ranges::sort(lines);
    std::vector<uint64_t> found;
    Statement all(database_, "SELECT observations FROM scopes");
    while (!lines.empty() && all.Step()) {
      const std::string blob = UnpackedScope(all.Text(0));
      for (const Observation& o : ReadObservations(blob)) {
        if (o.parser >= kParserVersion && std::ranges::binary_search(lines, LineOf(o)))
          found.push_back(LineOf(o));
      }
    }
    std::ranges::sort(found);
    return found;
  }

  void Drop(const std::vector<std::string>& keys, const std::vector<uint64_t>& read_again) {
    Batch batch;
    for (const std::string& key : keys) {
      const std::string blob = ReadScope(database_, key).value_or("");
      std::vector<Observation> observations = ReadObservations(blob);
      const size_t dropped = std::erase_if(observations, [&](const Observation& o) {
        const Evidence evidence = EvidenceOn(o);
        return evidence == kReplaced ||
               (evidence == kDoubtful && std::ranges::binary_search(read_again, LineOf(o)));
      });
      if (dropped == 0) continue;
      // Line 0 is the note of its application that attribution adds to lines with no DAG id.
      if (key.starts_with(kAnonymousPrefix) &&
          std::ranges::all_of(observations, [](const Observation& o) { return o.line == 0; }))
        observations.clear();
      batch.merged = true;
      batch.retracted.insert(key);
      if (!observations.empty())
        batch.bytes += (batch.scopes[key] = WriteObservations(observations)).size();
      if (batch.bytes > kRetractedAtOnce) WriteBatch(database_, batch);
    }
    if (!batch.empty()) WriteBatch(database_, batch);
  }

  Database& database_;
  std::string source_;  ///< The last that was looked up, and what was found.
  bool reread_ = false;
  bool same_stamp_ = false;
  bool only_version_ = false;
};

}  // namespace

void DropRereadObservations(Database& database) {
  if (!database.Scalar("SELECT 1 FROM reread_sources")) return;
  Transaction transaction(database);
  Sweep(database).Run();
  database.Execute("DELETE FROM reread_sources");
  transaction.Commit();
}

}  // namespace tezlens
