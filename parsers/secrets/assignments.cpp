#include "parsers/secrets/assignments.h"

#include <re2/re2.h>

#include <algorithm>

#include "parsers/secrets/names.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

bool IsInName(char c) { return IsAlphanumeric(c) || c == '_' || c == '.' || c == '-'; }

bool EndsWith(std::string_view text, const RE2& pattern, size_t within = 48) {
  return RE2::PartialMatch(text.substr(text.size() - std::min(text.size(), within)), pattern);
}

/// A name, and the text on each side of it.
struct Place {
  std::string_view before;
  std::string_view name;
  std::string_view after;
  Context context;
};

/// A value that was found to be a secret; otherwise nothing.
using Found = std::optional<std::string_view>;

Found If(bool secret, std::string_view value) { return secret ? Found(value) : std::nullopt; }

Found SettingValue(Secrecy secrecy, std::string_view text, bool with_blanks = false) {
  const std::optional<Quoted> quoted = QuotedAt(text);
  const std::string_view value = quoted ? quoted->value : BareValueAt(text, with_blanks);
  return If(IsSecretValue(secrecy, value), value);
}

Found ColumnValue(std::string_view column, re2::StringPiece text) {
  static const RE2 kDigest(R"((?i)(?:md5|sha\d*|hash|password)\(\s*)");
  RE2::Consume(&text, kDigest);
  const std::optional<Quoted> quoted = QuotedAt(text);
  if (!quoted) return std::nullopt;
  // A column of tokens may as well hold words.
  static const RE2 kToken("(?i)token$");
  const Secrecy secrecy = IsSecretColumn(column)              ? Secrecy::kCertain
                          : RE2::PartialMatch(column, kToken) ? Secrecy::kPossible
                                                              : Secrecy::kNone;
  return If(IsSecretValue(secrecy, quoted->value), quoted->value);
}

/// `'name'='value'` and `"name": 7`. An object or an array is looked into later, name by name.
Found OfQuotedName(const Place& place, Secrecy secrecy, std::string_view value) {
  if (QuotedAt(value)) return SettingValue(secrecy, value);
  const std::string_view digits = value.substr(0, value.find_first_not_of("0123456789"));
  return If(secrecy == Secrecy::kCertain && place.context != Context::kSql, digits);
}

/// True where a message quotes SQL.
bool IsInExpression(const Place& place, bool spaced, std::string_view value) {
  static const RE2 kKeyword(R"((?i)(?:^|[\s)])(?:where|on|when|having|not|select)[\s(]+$)",
                            RE2::Latin1);
  static const RE2 kWeakerSign(R"((?i)(?:[\s)](?:and|or)[\s(]+|\()$)", RE2::Latin1);
  static const RE2 kStatement(
      R"((?i)\b(?:select\s[^;]*\sfrom|update\s+(?:\S+\s+)?set|partition\s*\(|where)(?:[^;:]*[,(]|[^;:]*\s(?:and|or))?\s*$)",
      RE2::Latin1);
  static const RE2 kOperand(R"((?i)(?:\d+|[a-z_]+|\w+(?:\.\w+)+|\w+\(.*))");
  static const RE2 kColumns(R"((?:\w+\.){1,2}(\w+))");
  const std::string_view operand = BareValueAt(value);
  re2::StringPiece column;
  if (RE2::FullMatch(operand, kColumns, &column) && place.name.ends_with(column)) return true;
  if (!QuotedAt(value) && !RE2::FullMatch(operand, kOperand)) return false;
  return EndsWith(place.before, kKeyword) || EndsWith(place.before, kStatement, 512) ||
         (spaced && EndsWith(place.before, kWeakerSign));
}

/// `name: value`, which is also how a sentence goes on to its reason.
Found OfLabel(const Place& place, Secrecy secrecy, bool spaced, std::string_view value) {
  static const RE2 kInSentence(R"([A-Za-z] +$)", RE2::Latin1);
  static const RE2 kWord(R"([A-Z]?[a-z]+[.:,]?|[\w$]+(?:\.[\w$]+){2,}:?|\w+://.*|/.*)");
  static const RE2 kScheme(R"((?i)(?:basic|bearer|negotiate|token|splunk|apikey) +)");
  static const RE2 kInList(R"([:@<,]$)", RE2::Latin1);
  if (place.context == Context::kSql || place.before.ends_with('/') || value.starts_with('{'))
    return std::nullopt;
  // With no blank, it may be a host and its port, a struct's field or part of an ARN.
  if (!spaced && !QuotedAt(value) &&
      (secrecy != Secrecy::kCertain || EndsWith(place.before, kInList))) {
    return std::nullopt;
  }
  re2::StringPiece rest(value);
  if (secrecy == Secrecy::kCertain && RE2::Consume(&rest, kScheme))
    return SettingValue(secrecy, rest);
  const bool plain_word = place.name.find_first_of("._-") == kNpos;
  const bool doubtful =
      secrecy != Secrecy::kCertain || (plain_word && EndsWith(place.before, kInSentence));
  if (doubtful && RE2::FullMatch(BareValueAt(value), kWord)) return std::nullopt;
  return SettingValue(secrecy, value);
}

Found OfBareName(const Place& place, Secrecy secrecy, bool spaced, std::string_view value) {
  static const RE2 kSet(R"((?:(?:^|[;:\n])\s*(?i:set)|\bSET)\s+(?:\w+:)?$)", RE2::Latin1);
  static const RE2 kClosingQuote(R"(['"][\s,)])", RE2::Latin1);
  static const RE2 kStatementEnd(R"(;(?:\s|$)|\n)", RE2::Latin1);
  if (place.context == Context::kSql || IsInExpression(place, spaced, value))
    return ColumnValue(place.name, value);
  // The quote closes the string that the name is in: '%token=' AND …
  if (RE2::PartialMatch(value.substr(0, 2), kClosingQuote) && !spaced) return std::nullopt;
  // A partition's directory.
  static const RE2 kSmallNumber(R"(^\d{1,3}(?:[/'"\s]|$))", RE2::Latin1);
  if (place.before.ends_with('/') &&
      (!IsSecretColumn(place.name) || RE2::PartialMatch(value, kSmallNumber)))
    return std::nullopt;
  if (EndsWith(place.before, kSet) && !QuotedAt(value)) {
    // SET takes all the rest of its statement.
    re2::StringPiece end;
    const bool ends = kStatementEnd.Match(value, 0, value.size(), RE2::UNANCHORED, &end, 1);
    value = Trimmed(value.substr(0, ends ? end.data() - value.data() : kNpos));
    return If(IsSecretValue(secrecy, value), value);
  }
  // In a map as Java prints it, only the next entry ends a value.
  static const RE2 kEntryStart(R"((?:\{|=[^\n]*, )$)", RE2::Latin1);
  static const RE2 kEntry(R"(^(.*?)(?:, [\w.:-]+=|\}))", RE2::Latin1);
  if (re2::StringPiece entry; !spaced && !QuotedAt(value) &&
                              EndsWith(place.before, kEntryStart, 512) &&
                              RE2::PartialMatch(value.substr(0, 128), kEntry, &entry) &&
                              entry.size() > BareValueAt(value).size()) {
    return If(IsSecretValue(secrecy, BareValueAt(value)), entry);
  }
  // In a connection string only a semicolon ends a value.
  std::string_view near = value.substr(0, 64);
  const bool closed = place.context == Context::kLiteral || Contains(TakeLine(near), ";");
  return SettingValue(secrecy, value, closed && place.before.ends_with(';'));
}

/// `--password value`, and `PASSWORD 'value'` as other databases' DDL has it.
Found AfterBlank(const Place& place, Secrecy secrecy, std::string_view value) {
  static const RE2 kStatedAfter(R"((?i)(?:^|[(,]|\b(?:with|set|by|user \S+|login))\s*$)",
                                RE2::Latin1);
  static const RE2 kPassword("(?i)pass|pwd");
  if (place.name.starts_with('-') && place.context != Context::kSql)
    return value.starts_with('-') ? std::nullopt : SettingValue(secrecy, value);
  if (place.context == Context::kMessage && !EndsWith(place.before, kStatedAfter) &&
      !RE2::PartialMatch(place.name, kPassword)) {
    return std::nullopt;
  }
  return ColumnValue(place.name, value);
}

/// The string that is given to a name, with comments of SQL beside the sign between them.
std::optional<std::string_view> StringBehindComment(std::string_view after) {
  static const std::string kComment = R"(\s*(?:/\*(?s:.*?)\*/|--[^\n]*\n))";
  static const RE2 kLink(R"(['"`]?((?:)" + kComment + R"()*)\s*=((?:)" + kComment + R"()*)\s*)",
                         RE2::Latin1);
  re2::StringPiece rest(after.substr(0, 512));
  re2::StringPiece before_sign;
  re2::StringPiece after_sign;
  if (!RE2::Consume(&rest, kLink, &before_sign, &after_sign)) return std::nullopt;
  after.remove_prefix(rest.data() - after.data());
  return If(before_sign.size() + after_sign.size() > 0 && QuotedAt(after), after);
}

Found ValueAt(const Place& place) {
  static const RE2 kLink(
      R"((?i)(''|\\*['"]\]?|&quot;|[`)])?(\s*)(=>|==?|<=>|<>|!=|:=?|%3D|(?:not )?r?like\b|)([ \t]*))",
      RE2::Latin1);
  const bool api_key =
      place.name == "key" && (place.before.ends_with('?') || place.before.ends_with('&'));
  const Secrecy secrecy = api_key ? Secrecy::kLikely : SecrecyOfSetting(place.name);
  if (secrecy == Secrecy::kNone) return std::nullopt;
  if (const auto string = StringBehindComment(place.after)) {
    const bool property = place.after.starts_with('\'') || place.after.starts_with('"');
    return property ? SettingValue(secrecy, *string) : ColumnValue(place.name, *string);
  }
  re2::StringPiece rest(place.after);
  re2::StringPiece quote;
  re2::StringPiece blanks_before;
  re2::StringPiece sign;
  re2::StringPiece blanks_after;
  RE2::Consume(&rest, kLink, &quote, &blanks_before, &sign, &blanks_after);
  std::string_view value = rest;
  const bool quoted_name = !quote.empty() && quote != "`" && quote != ")";
  if (const std::string_view next = Trimmed(value); !sign.empty() && QuotedAt(next.substr(0, 16)))
    value.remove_prefix(next.data() - value.data());
  if (sign.empty()) {
    return !quote.empty() || blanks_before.empty() ? std::nullopt
                                                   : AfterBlank(place, secrecy, value);
  }
  if (quote == ")") return sign == ":" ? std::nullopt : ColumnValue(place.name, value);
  if (quote.ends_with("]") && place.context == Context::kSql) return ColumnValue(place.name, value);
  if (quoted_name) return OfQuotedName(place, secrecy, value);
  if (sign == "%3D" || sign == "%3d") {
    value = BareValueAt(value);
    return SettingValue(secrecy, value.substr(0, std::min(value.find("%26"), value.find("%3B"))));
  }
  if (sign == ":") return OfLabel(place, secrecy, !blanks_after.empty(), value);
  if (sign != "=" && sign != "=>" && sign != ":=") return ColumnValue(place.name, value);
  // `password= user=x` has no password.
  static const RE2 kNextSetting(R"(^[\w.]{1,32}=[^=\s])", RE2::Latin1);
  if (blanks_before.empty() && !blanks_after.empty() && RE2::PartialMatch(value, kNextSetting))
    return std::nullopt;
  return OfBareName(place, secrecy, !blanks_before.empty(), value);
}

}  // namespace

void FindAssignedSecrets(std::string_view text, size_t names_end, Context context,
                         Secrets& secrets) {
  static const RE2 kSign("(?i)pass|pw|pswd|secret|cred|key|token|sig|salt|sas|jwt|pat|cookie|auth",
                         RE2::Latin1);
  re2::StringPiece sign;
  for (size_t at = 0;
       at < names_end && kSign.Match(text, at, names_end, RE2::UNANCHORED, &sign, 1);) {
    size_t start = sign.data() - text.data();
    while (start > at && IsInName(text[start - 1])) --start;
    for (at = start; at < text.size() && IsInName(text[at]);) ++at;
    // The hex digits of an escape, as in %26sig%3D, are no part of the name.
    if (start > 0 && text[start - 1] == '%' && IsDigit(text[start]) && start + 2 < at) start += 2;
    const std::string_view name = text.substr(start, at - start);
    const Found found = ValueAt({text.substr(0, start), name, text.substr(at), context});
    if (!found || DescribesSecret(name, *found)) continue;
    secrets.push_back(*found);
    at = found->data() + found->size() - text.data();
  }
}

}  // namespace tezlens
