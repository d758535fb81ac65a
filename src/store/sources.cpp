#include "src/store/sources.h"

#include "parsers/event/event.h"
#include "parsers/secrets/secrets.h"
#include "src/store/superseded.h"

namespace tezlens {

std::vector<std::string> WriteSource(Database& database, SourceRow& source) {
  source.name = WithoutSecrets(source.name);
  bool changed = false;
  bool by_older_parser = false;
  bool only_version = !source.stamp.empty();
  Statement& earlier = database.Cached(
      "SELECT stamp, parser_version, only_version FROM source_rows WHERE source = ?");
  for (earlier.With(source.name); earlier.Step();) {
    changed |= earlier.Text(0) != source.stamp;
    by_older_parser |= earlier.Integer(1) < kParserVersion;
    only_version = only_version && !changed && earlier.Integer(2) == 1;
  }
  if (source.replaces) {
    database.Cached("DELETE FROM source_rows WHERE source = ? AND fingerprint <> ?")
        .Run(source.name, source.fingerprint);
  }
  database
      .Cached(R"(
      INSERT INTO source_rows VALUES (?,?,?,?,?,?,?, strftime('%Y-%m-%dT%H:%M:%fZ'), ?)
      ON CONFLICT DO UPDATE SET stamp = excluded.stamp, parser_version = excluded.parser_version,
        bytes = excluded.bytes, records = excluded.records, rejected = excluded.rejected,
        only_version = excluded.only_version)")
      .Run(source.name, source.fingerprint, source.stamp, kParserVersion, source.bytes,
           source.records, source.rejected, only_version);
  if (by_older_parser) {
    database.Cached("REPLACE INTO reread_sources VALUES (?, ?, ?)")
        .Run(source.name, !changed && !source.stamp.empty(), only_version);
  }
  // A pipe has no stamp, by which DropRereadObservations could know its lines.
  return (source.replaces ? changed : by_older_parser) ? SupersededScopes(database, source.name)
                                                       : std::vector<std::string>();
}

bool IsUnchanged(Database& database, const std::string& source, const std::string& stamp) {
  Statement& select = database.Cached(
      "SELECT 1 FROM source_rows WHERE source = ? AND stamp = ? AND parser_version = ?");
  const std::string name = WithoutSecrets(source);
  const bool found = select.With(name, stamp, kParserVersion).Step();
  select.Reset();
  return found;
}

}  // namespace tezlens
