#include "src/store/migration.h"

#include <re2/re2.h>
#include <sqlite3.h>

#include <algorithm>
#include <deque>
#include <map>

#include "parsers/event/settings.h"
#include "parsers/secrets/secrets.h"
#include "src/observation/observation.h"
#include "src/store/schema.h"
#include "src/store/stored_scopes.h"

namespace tezlens {
namespace {

/// The first kCacheVersion whose release redacts as this one does.
constexpr int kRedactedSince = 4;
/// Format 1 did not say which parser had read what. This was the last.
constexpr int kParser = 3;
/// It had an event for each of a few settings, and a field that counted rows wrongly.
constexpr auto kAmSetting = static_cast<EventKind>(19);
constexpr auto kDagSetting = static_cast<EventKind>(36);
constexpr auto kRecordsProcessed = static_cast<Field>(72);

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

std::string ConvertedFields(std::string_view packed, bool redact) {
  std::string result;
  while (!packed.empty()) {
    const auto field = static_cast<Field>(packed.front());
    packed.remove_prefix(1);
    if (field != kRecordsProcessed) result += static_cast<char>(field);
    if (!IsText(field)) {
      const int64_t number = TakeNumber(packed);
      if (field != kRecordsProcessed) PutNumber(result, number);
    } else if (field < Field::kName || !redact) {
      PutText(result, TakeText(packed));
    } else {
      PutText(result, WithoutSecrets(field, WithoutRemainders(TakeText(packed))));
    }
  }
  return result;
}

/// Events are encoded as they were, but the header of each chunk gains the parser's version.
std::string WithParserVersions(std::string_view blob) {
  std::string converted;
  while (!blob.empty()) {
    if (blob.front() != '\0') {
      converted += TakeEncodedEvent(blob);
      continue;
    }
    blob.remove_prefix(1);
    const std::string_view source = TakeText(blob);
    PutChunkHeader(converted, source, static_cast<int32_t>(TakeNumber(blob)), kParser);
  }
  return converted;
}

/// Replaces the events of one setting each by one event of them all.
void JoinSettings(std::vector<Observation>& observations, FieldWriter& fields, PairLists& lists) {
  const auto is_setting = [](const Observation& o) {
    return o.kind == kAmSetting || o.kind == kDagSetting;
  };
  const auto first = std::ranges::find_if(observations, is_setting);
  if (first == observations.end()) return;
  std::vector<SettingText> settings;
  for (const Observation& o : observations) {
    if (is_setting(o)) settings.emplace_back(o.Text(Field::kKey), o.Text(Field::kValue));
  }
  PackSettings(settings, fields, lists);
  first->kind = first->kind == kAmSetting ? EventKind::kSessionSettings : EventKind::kDagSettings;
  first->fields = fields.fields();
  std::erase_if(observations, is_setting);
}

std::string ConvertedBlob(std::string_view old, bool redact, PairLists& lists) {
  const std::string blob = WithParserVersions(old);
  // Reading also drops the text of a cut line that was later read whole.
  std::vector<Observation> observations = ReadObservations(blob);
  FieldWriter settings;
  JoinSettings(observations, settings, lists);
  std::deque<std::string> texts;
  std::map<std::string_view, std::string> sources;
  for (Observation& o : observations) {
    const auto [source, is_new] = sources.try_emplace(o.source);
    if (is_new) source->second = redact ? WithoutSecrets(o.source) : o.source;
    o.source = source->second;
    o.fields = Fields(texts.emplace_back(ConvertedFields(o.fields.packed(), redact)));
  }
  return WriteObservations(observations);
}

void ConvertScopes(Database& database, bool redact) {
  Statement old(database, "SELECT key, observations FROM format_1_scopes");
  while (old.Step()) {
    std::string key(old.Text(0));
    // The key of pasted pruning lines is the end of a path.
    if (redact && key.starts_with("scan/")) key = WithoutSecrets(key);
    PairLists lists;
    const std::string blob =
        ReadScope(database, key).value_or("") + ConvertedBlob(old.Text(1), redact, lists);
    WriteLists(database, lists);
    database.Cached("REPLACE INTO scopes VALUES (?, ?, ?)").Run(key, kParser, Blob{blob});
  }
}

void RedactInSql(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(values[0]));
  if (text == nullptr) return;
  sqlite3_result_text(context, WithoutSecrets(WithoutRemainders(text)).c_str(), -1,
                      SQLITE_TRANSIENT);
}

}  // namespace

void MigrateFromFormat1(Database& database) {
  const bool redact = database.Scalar("SELECT version FROM cache_state") < kRedactedSince;
  database.Execute(R"(
      PRAGMA legacy_alter_table = ON;
      ALTER TABLE scopes RENAME TO format_1_scopes;
      PRAGMA legacy_alter_table = OFF;
      ALTER TABLE source_rows ADD COLUMN only_version INTEGER DEFAULT 0;
      DROP TABLE cache_state)");
  CreateStoredTables(database);
  ConvertScopes(database, redact);
  database.Execute("DROP TABLE format_1_scopes");
  if (!redact) return;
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
