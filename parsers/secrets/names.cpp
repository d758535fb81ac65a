#include "parsers/secrets/names.h"

#include <re2/re2.h>

#include <algorithm>
#include <string>

#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr size_t kLongestName = 256;

bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool IsLower(char c) { return c >= 'a' && c <= 'z'; }

/// The name in lower case, with a dot at each end and `_` between the words of one part:
/// `fs.s3n.awsSecretKey2` gives `.fs.s_n.aws_secret_key.`.
std::string Words(std::string_view name) {
  std::string words = ".";
  const auto end_word = [&](char with) {
    if (IsLower(words.back())) words += with;
    if (with == '.') words.back() = '.';
  };
  name.remove_prefix(name.size() - std::min(name.size(), kLongestName));
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    const bool follows_lower = i > 0 && IsLower(name[i - 1]);
    const bool precedes_lower = i + 1 < name.size() && IsLower(name[i + 1]);
    if (IsUpper(c) && (follows_lower || precedes_lower)) end_word('_');
    if (IsUpper(c) || IsLower(c)) {
      words += static_cast<char>(c | 0x20);
    } else {
      end_word(c == '.' ? '.' : '_');
    }
  }
  end_word('.');
  return words;
}

/// Words that name a credential wherever they stand.
const std::string kCredential =
    "(?:[a-z]*(?:pass_?word|passwd|pass_?phrase|pwd|secret)|passwords|secrets|passcode|pswd|"
    "passw|bindpw|"
    "credentials?|creds|(?:store|key|db|user|admin|root|ssh|ftp|smtp|sql)pass|"
    "(?:[a-z]*(?:api|access|secret)|private|pvt|encryption|signing|auth|aes|crypto)[._]?key|"
    "(?:[a-z]*(?:access|auth|session|security)|api|bearer|refresh|sas|secret|delegation)[._]?token"
    ")";

/// A flag about a credential, and not one.
bool IsQuestion(const std::string& words) {
  static const RE2 kQuestion(R"(\.(?:is|has|use|using|needs?|no|num|max|min)_[a-z_]+\.$)");
  return RE2::PartialMatch(words, kQuestion);
}

bool LooksGenerated(std::string_view value) {
  static const RE2 kToken(R"([\w+/=~.-]{16,})");
  static const RE2 kMixed(R"([A-Z].*\d.*[A-Za-z]|\d.*[A-Z]|^[0-9a-f]{32,}$)");
  return RE2::FullMatch(value, kToken) && RE2::PartialMatch(value, kMixed);
}

}  // namespace

Secrecy SecrecyOfSetting(std::string_view name) {
  const std::string words = Words(name);
  // A configuration has a thousand names, and few hold a part of any word below.
  constexpr std::string_view kParts[] = {"pass", "pw",  "psw", "secret", "cred",   "key",  "token",
                                         "sas",  "sig", "jwt", "pat.",   "cookie", "auth", "salt"};
  if (std::ranges::none_of(kParts, [&](std::string_view part) { return Contains(words, part); }))
    return Secrecy::kNone;
  // The last word says what the value is: `password.file` is a path.
  static const RE2 kAboutOne(
      "[._](?:providers?|path|file|filename|dir|location|class|impl|enabled?|disabled?|required|"
      "type|format|length|size|count|alias|keystore|endpoint|url|uri|name|names|arn|ttl|lifetime|"
      "interval|timeout|expiry|expiration|ms|seconds|days|policy|mode|method|algorithm|version|"
      "fields?|columns?|cols|serializer|deserializer|separator|delimiter|prefix|options|store|"
      "manager|exception|error|at|date|dt|time|kind|service|renewer|scope|sk|flag|status|level|"
      "fallback|binary|token\\.signature)\\.$");
  static const RE2 kCertain("[._](?:" + kCredential +
                            "[._]|(?:account|shared|master|storage|subscription|license|sse_c|"
                            "encryption|consumer|client|app|application)\\.key\\.|"
                            "(?:account|shared|master|storage|subscription|license)_?key\\.|"
                            "azure\\.sas\\.|authorization\\.$|auth[._]user[._]info\\.$)");
  static const RE2 kIdOfSecret("(?:secret|password|credential)[._]id\\.$");
  static const RE2 kOtherSense(
      "[._](?:primary|foreign|unique|partition|partitioning|sort|join|row|record|hash|range|"
      "bucket|cluster|distribution|group|merge|shard|split|skewjoin|output|map|business|natural|"
      "surrogate|routing|message|index|cache|lookup|mapping|date|time)[._]key\\.$|"
      "[._](?:by|com|sur|tres|over|under|multi|one|two|first|second|single)_?pass\\.$");
  static const RE2 kLikely(
      "(?:[._](?:[a-z]*(?:pass|pw|token)|sig|signature|sas|jwt|pat|cookie)|[a-z][.]key|"
      "(?:^|\\.)auth|[._](?:token|pass|key)[._](?:value|string|prod|dev|test))\\.$");
  static const RE2 kPossible("key\\.|token\\.|[._]salt\\.$");
  if (RE2::PartialMatch(words, kAboutOne) || IsQuestion(words)) return Secrecy::kNone;
  if (RE2::PartialMatch(words, kIdOfSecret)) return Secrecy::kPossible;
  if (RE2::PartialMatch(words, kCertain)) return Secrecy::kCertain;
  if (RE2::PartialMatch(words, kOtherSense)) return Secrecy::kNone;
  if (RE2::PartialMatch(words, kLikely)) return Secrecy::kLikely;
  return RE2::PartialMatch(words, kPossible) ? Secrecy::kPossible : Secrecy::kNone;
}

bool IsSecretColumn(std::string_view name) {
  static const RE2 kColumn("[._]" + kCredential + "(?:_(?:hash|value|text|plain|enc))?\\.$");
  const std::string words = Words(name);
  return RE2::PartialMatch(words, kColumn) && !IsQuestion(words);
}

bool IsSecretValue(Secrecy secrecy, std::string_view value) {
  // A variable, or a pattern of LIKE or of a regular expression, stands for a value.
  static const RE2 kNoValue(R"((?i)|true|false|yes|no|null|none|\?|\[hidden\]|\$\{[\w:.-]+\}|)"
                            R"(%s?|(?:\(?\[\^|\(\[[\w-]+\]|\(?\.[*+]|\(?\\+[wdS]).*)");
  static const RE2 kOrdinary(
      R"(-?\d{1,5}|[1-9]0+|kerberos|KERBEROS|noSasl|ldap|LDAP|simple|id|dt|ds|[a-z_]+_(?:id|key|date|dt))");
  if (secrecy == Secrecy::kNone || RE2::FullMatch(value, kNoValue)) return false;
  if (secrecy == Secrecy::kPossible) return LooksGenerated(value);
  return secrecy == Secrecy::kCertain || !RE2::FullMatch(value, kOrdinary);
}

bool IsSecretSetting(std::string_view name, std::string_view value) {
  return IsSecretValue(SecrecyOfSetting(name), value) && !DescribesSecret(name, value);
}

bool DescribesSecret(std::string_view name, std::string_view value) {
  static const RE2 kQuantity(
      "[._](?:bits|bytes|period|duration|validity|window|delay|age|skew|millis|secs?|minutes|hours|"
      "attempts|retries|iterations|rounds|index|threads|capacity|limit|port)\\.$");
  static const RE2 kAmount(R"(-?(?:\d{1,5}|\d{1,6}0{2,6})(?:ms|s|sec|m|min|h|d)?)");
  static const RE2 kPlainPath(R"((?:/[a-z][a-z_-]{0,23}){1,4})");
  if (RE2::FullMatch(value, kAmount)) return RE2::PartialMatch(Words(name), kQuantity);
  return name.ends_with("znode") && RE2::FullMatch(value, kPlainPath);
}

}  // namespace tezlens
