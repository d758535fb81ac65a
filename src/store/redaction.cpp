#include "src/store/redaction.h"

#include <re2/re2.h>
#include <sqlite3.h>

#include <deque>

#include "parsers/secrets/secrets.h"
#include "src/store/observation.h"
#include "src/store/stored_scopes.h"

namespace tezlens {
namespace {

/// The first kCacheVersion whose release redacts as this one does.
constexpr int kRedactedSince = 4;

/// Earlier releases ended a value at its first escaped quote or separator, and stored the rest.
std::string WithoutRemainders(std::string_view stored) {
  static const RE2 kEscaped(R"(\*\*\*(["'])[^"'\\]+(\\+)["'])", RE2::Latin1);
  static const RE2 kQuoted(R"((=\s*)\*\*\*(?:'[^'\s,;)]+'|[^\s,;&)'"@:\\][^'"\s]*['"]))",
                           RE2::Latin1);
  std::string text(stored);
  if (!Contains(text, kRedacted)) return text;
  RE2::GlobalReplace(&text, kEscaped, R"(\2\1***\2\1)");
  RE2::GlobalReplace(&text, kQuoted, R"(\1***)");
  return text;
}

std::string RedactedFields(std::string_view packed) {
  std::string result;
  while (!packed.empty()) {
    const auto field = static_cast<Field>(packed.front());
    result += packed.front();
    packed.remove_prefix(1);
    if (!IsText(field)) {
      PutNumber(result, TakeNumber(packed));
    } else if (field < Field::kName) {
      PutText(result, TakeText(packed));
    } else {
      PutText(result, WithoutSecrets(field, WithoutRemainders(TakeText(packed))));
    }
  }
  return result;
}

std::string RedactedBlob(std::string_view blob) {
  std::vector<Observation> observations = ReadObservations(blob);
  std::deque<std::string> texts;
  std::string_view source;
  std::string_view redacted_source;
  for (Observation& o : observations) {
    if (o.source != source) {
      source = o.source;
      redacted_source = texts.emplace_back(WithoutSecrets(source));
    }
    o.source = redacted_source;
    std::string packed = RedactedFields(o.fields.packed());
    if (packed == o.fields.packed() && !Contains(packed, kRedacted)) continue;
    o.fields = Fields(texts.emplace_back(std::move(packed)));
    o.redacted_earlier = true;
  }
  // Even if nothing changed: reading drops the text of a cut line that was later read whole.
  return WriteObservations(observations);
}

void RedactScopes(Database& database) {
  Statement next(database, "SELECT key, observations FROM scopes WHERE key > ? ORDER BY key");
  // Empty text would be bound as NULL.
  for (std::string key = " "; next.With(key).Step();) {
    const std::string found(next.Text(0));
    const std::string blob = RedactedBlob(next.Text(1));
    const bool same = blob == next.Text(1);
    next.Reset();
    key = found;
    // The key of pasted pruning lines is the end of a path.
    const std::string new_key = key.starts_with("scan/") ? WithoutSecrets(key) : key;
    if (same && new_key == key) continue;
    database.Cached("DELETE FROM scopes WHERE key = ?").Run(key);
    const std::string joined = ReadScope(database, new_key).value_or("") + blob;
    database.Cached("REPLACE INTO scopes VALUES (?, ?)").Run(new_key, Blob{joined});
  }
}

void RedactInSql(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(values[0]));
  if (text == nullptr) return;
  sqlite3_result_text(context, WithoutSecrets(WithoutRemainders(text)).c_str(), -1,
                      SQLITE_TRANSIENT);
}

}  // namespace

void RedactStoredTables(Database& database) {
  if (database.Scalar("SELECT version FROM cache_state") >= kRedactedSince) return;
  RedactScopes(database);
  sqlite3_create_function(database.handle(), "redacted", 1, SQLITE_UTF8, nullptr, RedactInSql,
                          nullptr, nullptr);
  database.Execute(R"(
      UPDATE OR REPLACE source_rows SET source = redacted(source) WHERE source <> redacted(source);
      UPDATE finding_rows
        SET message = redacted(message), evidence = redacted(evidence), advice = redacted(advice);
      CREATE TABLE IF NOT EXISTS pages_to_erase (unused))");
}

void EraseReplacedPages(Database& database) {
  if (!database.Scalar("SELECT 1 FROM sqlite_schema WHERE name = 'pages_to_erase'")) return;
  database.Execute("VACUUM");
  if (database.EmptyLog()) database.Execute("DROP TABLE IF EXISTS pages_to_erase");
}

}  // namespace tezlens
