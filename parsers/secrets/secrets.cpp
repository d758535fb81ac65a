#include "parsers/secrets/secrets.h"

#include <re2/re2.h>

#include <algorithm>

#include "parsers/secrets/assignments.h"
#include "parsers/secrets/positions.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// A number, a word, or words with dots between them, as most keys and values of settings are.
/// Every rule needs a sign between a name and its value, or a long run that makes a token.
bool IsPlainWords(std::string_view text) {
  constexpr size_t kShortestToken = 20;
  size_t run = 0;
  for (const char c : text) {
    run = c == '.' ? 0 : run + 1;
    if (run >= kShortestToken || !(c == '.' || c == '-' || IsDigit(c) || (c >= 'a' && c <= 'z')))
      return false;
  }
  return true;
}

/// Most paths, and many statements, hold nothing that any rule starts from.
bool MayHoldSecret(std::string_view text) {
  static const RE2 kSign(
      R"((?i)pass|pw|pswd|secret|cred|key|token|sig|sas|jwt|pat\b|cookie|auth|crypt|hmac|@|)"
      R"(://[^/\s]*:\d*[^\d/]|jdbc:| -[pauw]|--user|!connect|identified|bearer|eyJ|slack|''|)"
      R"(dboutput|getConnection|UDFAes|salt|code=|gh[pousr]_|pat[_-]|xox|sk_live|AIza|dapi)",
      RE2::Latin1);
  return RE2::PartialMatch(text, kSign);
}

std::string Replaced(std::string_view text, Secrets secrets) {
  std::erase_if(secrets, [](std::string_view secret) { return secret.empty(); });
  std::ranges::sort(secrets, {}, [](std::string_view secret) { return secret.data(); });
  std::string result;
  const char* at = text.data();
  for (const std::string_view secret : secrets) {
    if (secret.data() > at || result.empty()) result.append(at, secret.data()).append(kRedacted);
    at = std::max(at, secret.data() + secret.size());
  }
  return result.append(at, text.data() + text.size());
}

void FindAssigned(std::string_view text, Context context, Secrets& secrets) {
  FindAssignedSecrets(text, text.size(), context, secrets);
}

/// Takes a statement of SQL off `text`, telling its code from its strings and comments.
void TakeSqlStatement(std::string_view& text, Secrets& secrets) {
  static const RE2 kPropertyName(R"([\w.:-]+)", RE2::Latin1);
  while (!text.empty()) {
    size_t at = 0;
    for (; at < text.size(); ++at) {
      if (text[at] == '`') at = std::min(text.find('`', at + 1), text.size() - 1);
      const std::string_view next = text.substr(at, 2);
      if (next[0] == '\'' || next[0] == '"' || next[0] == ';' || next == "--" || next == "/*")
        break;
    }
    FindAssignedSecrets(text, at, Context::kSql, secrets);
    text.remove_prefix(at);
    if (text.empty()) return;
    if (text.front() == ';') return text.remove_prefix(1);
    if (const std::optional<Quoted> string = QuotedAt(text)) {
      if (RE2::FullMatch(string->value, kPropertyName) && !Contains(string->value, ":")) {
        FindAssignedSecrets(text, string->size, Context::kSql, secrets);
      } else {
        FindAssigned(string->value, Context::kLiteral, secrets);
      }
      text.remove_prefix(string->size);
    } else {
      const size_t end = std::min(text.find(text[0] == '-' ? "\n" : "*/", 2), text.size());
      FindAssigned(text.substr(2, end - 2), Context::kMessage, secrets);
      text.remove_prefix(end);
    }
  }
}

/// Hive's commands, such as SET, ADD JAR and dfs, are not SQL.
void FindInStatements(std::string_view text, Secrets& secrets) {
  static const RE2 kSql(
      R"((?is)^(?:\s|--[^\n]*\n|/\*.*?\*/)*(?:\(|(?:select|with|from|insert|update|delete|merge|)"
      R"(create|alter|drop|explain|analyze|load|export|import|show|describe|truncate)\b))",
      RE2::Latin1);
  static const RE2 kCommand(R"((?s).*?(?:;\s|$))", RE2::Latin1);
  while (!text.empty()) {
    if (RE2::PartialMatch(text.substr(0, 64 << 10), kSql)) {
      TakeSqlStatement(text, secrets);
      continue;
    }
    re2::StringPiece rest(text);
    RE2::Consume(&rest, kCommand);
    FindAssignedSecrets(text, text.size() - rest.size(), Context::kMessage, secrets);
    text = rest;
  }
}

void FindUnnamed(std::string_view text, Secrets& secrets) {
  FindPlacedSecrets(text, secrets);
  if (text.find_first_of("'\"") != kNpos) FindSecretArguments(text, secrets);
}

void FindInSql(std::string_view sql, Secrets& secrets) {
  if (!MayHoldSecret(sql)) return;
  FindInStatements(sql, secrets);
  FindUnnamed(sql, secrets);
}

/// The end of a statement has lost the words that tell what its strings are. So a string stays only
/// if it is plainly data, or if the whole name that it is compared with is there.
void FindInLastWords(std::string_view words, Secrets& secrets) {
  static const RE2 kData(R"(\d{4}-[\d:. -]*|[\d:.-]{0,4}|[\d-]+ [\d:.]+|[\d:.]*:[\d:.]+|.{0,2})");
  static const RE2 kWord(R"([A-Z]?[a-z_]{1,11}|[A-Z_]{1,10}|(?:19|20)\d{4,8})");
  static const RE2 kComparedColumn(R"([\s.(]\w+\s*(?:[=<>]+|(?i:like|in\s*\())\s*$)");
  static const RE2 kEndOfUrl(R"(^([^\s'"]+)@)");
  FindAssigned(words, Context::kMessage, secrets);
  FindUnnamed(words, secrets);
  // A statement ends outside its strings, so they are paired from the end.
  for (size_t end = words.size(); end > 0;) {
    const size_t close = words.find_last_of("'\"", end - 1);
    if (close == kNpos) break;
    const size_t open = close == 0 ? kNpos : words.rfind(words[close], close - 1);
    const std::string_view value = words.substr(open + 1, close - open - 1);
    const std::string_view after = Trimmed(words.substr(close + 1));
    const bool whole = open != kNpos;
    const bool plain = RE2::FullMatch(value, kData) || after.starts_with('=') ||
                       (whole && !after.starts_with(')') && RE2::FullMatch(value, kWord)) ||
                       (whole && RE2::PartialMatch(words.substr(0, open), kComparedColumn));
    if (!plain) secrets.push_back(value);
    end = whole ? open : 0;
  }
  if (re2::StringPiece user; RE2::PartialMatch(words, kEndOfUrl, &user)) secrets.push_back(user);
}

/// Hive's parser quotes the strings around an error without the words that tell what they are.
void FindInParseError(std::string_view text, Secrets& secrets) {
  static const RE2 kString(R"re(\s'(?:'(.+?)'|"(.+?)")'(?:\B|$))re", RE2::Latin1);
  static const RE2 kPlain(R"(\d{4}-[\d:. -]*|.{0,2}|[a-z]+(?:\.[a-z_-]+){2,})", RE2::Latin1);
  const size_t start = text.find("ParseException");
  if (start == kNpos) return;
  re2::StringPiece rest(text.substr(start));
  for (re2::StringPiece single, twice; RE2::FindAndConsume(&rest, kString, &single, &twice);) {
    const re2::StringPiece value = single.empty() ? twice : single;
    if (!RE2::FullMatch(value, kPlain)) secrets.push_back(value);
  }
}

}  // namespace

std::string WithoutSecrets(std::string_view text) {
  if (IsPlainWords(text)) return std::string(text);
  Secrets secrets;
  FindInParseError(text, secrets);
  if (MayHoldSecret(text)) {
    FindAssigned(text, Context::kMessage, secrets);
    FindUnnamed(text, secrets);
  }
  return Replaced(text, std::move(secrets));
}

std::string SqlWithoutSecrets(std::string_view text) {
  Secrets secrets;
  FindInSql(text, secrets);
  return Replaced(text, std::move(secrets));
}

std::string DagNameWithoutSecrets(std::string_view text) {
  Secrets secrets;
  const size_t cut = text.find("...");
  FindInSql(text.substr(0, cut), secrets);
  if (cut != kNpos) {
    const std::string_view last_words = text.substr(cut + 3);
    FindInLastWords(last_words.substr(0, last_words.rfind("(Stage-")), secrets);
  }
  return Replaced(text, std::move(secrets));
}

}  // namespace tezlens
