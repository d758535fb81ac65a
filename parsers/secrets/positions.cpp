#include "parsers/secrets/positions.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "parsers/secrets/names.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

/// A quote, however it is escaped, and a value of a command line.
const std::string kQuote = R"((?:\\*['"]))";
const std::string kWord = R"(('[^']*'|"[^"]*"|[^\s'"\\]+))";

/// In each, the last group that took part is the secret. Where there are two, the first is the
/// name that decides whether it is one.
const std::string kPatterns[] = {
    // An AWS secret may hold slashes, and start with digits.
    R"(://A[KS]IA\w{12,}:([^\s@'"]+))",
    // user:password@host, but not host:8020/path@name.
    R"(://[^\s/:'"\[?;]*:((?:\d*[^\s\d/,;?'"$]|\$[^{\s]|/)[^\s@'"]*(?:@[^\s@/?;,'"]*)*|\d+)@)",
    R"((?i)\b(?:s3[an]?|oss|cosn?|obs)://[^\s/:@'"]+:([^\s@'"]+)@)",
    R"(://[^\s/:'"\[?;]*:([^\s/:;=@'"]+)@)",
    R"(\w:([^\s:@'"]+)@tcp\()",
    // The same, cut before its @.
    R"(://[\w.%-]+:(\d*[A-Za-z+%][^\s/@'"]*?)(?:$|\.\.\.|…))",
    R"(\bs3[an]?://[\w.%-]+:([^\s@'"]+?)(?:$|\.\.\.|…))",
    R"(https?://([\w-]{20,})@)",
    R"(hooks\.slack\.com/services/([\w/]+))",
    R"((?i)(?:jdbc:oracle:\w+:|\b(?:sqlplus|sqlldr|expdp|impdp) +(?:-\w+ +)*)[\w$#]+/("[^"]+"|[^\s'"]+)@)",
    R"((?i)jdbc:oracle:\w+:[\w$#]+/([^\s@'"]+)$)",
    R"((?:^|[\s='"])[\w$#]+/([^\s@'"/]+)@(?://|[\w.-]+:\d+[:/]))",
    R"(https://[^\s'"]*[?&]code=([\w%/+=-]{16,}))",
    // Hadoop's XML, and lists of names and values in XML and JSON.
    R"(<(?:name|key)>\s*([\w.-]+)\s*</(?:name|key)>\s*(?:<(?:description|final|source)>[^<]*</\w+>\s*)*<value>\s*(<!\[CDATA\[.*?\]\]>|[^<]*))",
    R"(<([\w.-]+)>([^<\s][^<]*)</)",
    R"((?i)\b(?:name|key))" + kQuote + R"(?\s*[=:]\s*)" + kQuote + R"(([\w.-]+))" + kQuote +
        R"([\s,]*)" + kQuote + "?value" + kQuote + R"(?\s*[=:]\s*)" + kQuote + R"(([^'"]*[^'"\\]))",
    R"re(<entry key="([\w.-]+)">([^<]*))re",
    // Programs that take a password after a letter.
    R"(\b(?:beeline|sshpass|mongo\w*|bcp|docker login)\b(?: [^\n|]*?)?? -p +)" + kWord,
    R"(\b(?:mysql\w*|mariadb|sshpass)\b(?: [^\n|]*?)?? -p)" + kWord,
    R"(\b(?:sqlcmd|bcp|isql)\b(?: [^\n|]*?)?? -P *)" + kWord,
    R"(\bredis-cli\b(?: [^\n|]*?)?? -a +)" + kWord,
    R"(\bldap[a-z]+\b(?: [^\n|]*?)?? -w +)" + kWord,
    R"(\bcurl\b(?: [^\n|]*?)?? (?:-u *|--user[ =])['"]?[^\s:]*:([^\s'"]+))",
    R"(\bcredential create\b(?: [^\n|]*?)?? -v(?:alue)? +)" + kWord,
    R"(\bconfigure set +([\w.]+) +)" + kWord,
    R"(['"](\w+(?:\.[\w-]+){2,})['"]\s*,\s*('[^']*'|"[^"]*")\s*\))",
    R"(!connect +\S+ +\S+ +)" + kWord,
    R"((?i)\bidentified\s+(?:with\s+\S+\s+)?by\s+(?:password\s+|values\s+)?(\\*'[^']*'?|\\*"[^"]*"?))",
    R"((?i)\b(?:user|role|connect to)\s+\S+\s+identified\s+by\s+([^\s'";\\]+)(?:[\s;'"]|$))",
    R"(\bBearer +([\w.~+/=-]*\d[\w.~+/=-]*|[\w.~+/=-]{20,}))",
    R"((?i)authorization\W{1,8}(?:basic|bearer|negotiate) +([\w.~+/=-]+))",
    R"(-----BEGIN [A-Z ]*PRIVATE KEY-----([^-'"]+))",
    R"(\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*))",
    // Tokens of GitHub, GitLab, Slack, Stripe, Google and Databricks say what they are.
    R"(\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk_live_|AIza)([\w-]{20,}))",
    R"(\bdapi([0-9a-f]{32})\b)",
    // Hive's errors quote a string in two pairs of quotes, among the tokens around it.
    R"(''([\w.-]+)'' '=' ''(.*?)'')",
    R"('([\w.-]+)' '=' ''(.*?)'')",
    R"((?i)(?:near '='|'by') ''(.*?)'')",
    R"((?:near|input) ''([^']+)''(?: '[),]'| expecting [=)]))",
    R"((?i)(?:arguments?|mismatch) ''(.*?)'':[^\n]*(?:crypt|key length))",
    R"(GenericUDFAes\w+\([^\n]*?, Const \w+ ([^\s)]+))",
};

/// The patterns, with one pass to tell which of them are worth running.
class Patterns {
 public:
  Patterns() : any_(RE2::Latin1, RE2::UNANCHORED) {
    for (const std::string& pattern : kPatterns) any_.Add(pattern, nullptr);
    any_.Compile();
  }

  void Find(std::string_view text, Secrets& secrets) const {
    std::vector<int> matched;
    RE2::Set::ErrorInfo error{};
    if (any_.Match(text, &matched, &error) || error.kind == RE2::Set::kNoError) {
      for (const int index : matched) Find(Compiled(index), text, secrets);
    } else {
      for (size_t index = 0; index < each_.size(); ++index) Find(Compiled(index), text, secrets);
    }
  }

 private:
  /// Most runs need none of them.
  const RE2& Compiled(size_t index) const {
    auto& [once, regex] = each_.at(index);
    std::call_once(once, [&, &regex = regex] {
      regex = std::make_unique<RE2>(kPatterns[index], RE2::Latin1);
    });
    return *regex;
  }

  static void Find(const RE2& pattern, std::string_view text, Secrets& secrets) {
    const int last = pattern.NumberOfCapturingGroups();
    std::array<re2::StringPiece, 3> groups;
    for (size_t at = 0;
         pattern.Match(text, at, text.size(), RE2::UNANCHORED, groups.data(), last + 1);
         at = groups[0].end() - text.data()) {
      const std::optional<Quoted> quoted = QuotedAt(groups[last]);
      const std::string_view value = quoted ? quoted->value : std::string_view(groups[last]);
      if (last == 1 ? IsSecretValue(Secrecy::kCertain, value) : IsSecretSetting(groups[1], value))
        secrets.push_back(value);
    }
  }

  mutable std::vector<std::pair<std::once_flag, std::unique_ptr<RE2>>> each_{std::size(kPatterns)};
  RE2::Set any_;
};

/// Adds every string in `expression`.
void AddStrings(std::string_view expression, Secrets& secrets) {
  for (size_t at = 0; (at = expression.find_first_of("'\"\\", at)) != kNpos;) {
    const std::optional<Quoted> quoted = QuotedAt(expression.substr(at));
    if (quoted && IsSecretValue(Secrecy::kCertain, quoted->value)) secrets.push_back(quoted->value);
    at += quoted ? quoted->size : 1;
  }
}

using Arguments = std::vector<std::string_view>;

/// Calls `visit` with the arguments of each match of `call`, which ends with its parenthesis, and
/// with the text after them.
void ForEachCall(std::string_view text, const RE2& call,
                 const std::function<void(const Arguments&, std::string_view)>& visit) {
  for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, call);) {
    const Arguments arguments = ArgumentsAt({rest.data() - 1, rest.size() + 1});
    visit(arguments, text.substr(arguments.back().end() - text.data()));
  }
}

void AddInsertedValues(const Arguments& columns, std::string_view rest, Secrets& secrets) {
  static const RE2 kFirstRow(R"((?i)\s*\)\s*values\s*\()", RE2::Latin1);
  static const RE2 kNextRow(R"(\s*\)\s*,\s*\()", RE2::Latin1);
  std::vector<size_t> places;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (IsSecretColumn(columns[i])) places.push_back(i);
  }
  re2::StringPiece rows(rest);
  for (const RE2* row = &kFirstRow; !places.empty() && RE2::Consume(&rows, *row); row = &kNextRow) {
    const Arguments values = ArgumentsAt({rows.data() - 1, rows.size() + 1});
    for (const size_t place : places) {
      if (place < values.size()) AddStrings(values[place], secrets);
    }
    rows.remove_prefix(values.back().end() - rows.data());
  }
}

}  // namespace

void FindPlacedSecrets(std::string_view text, Secrets& secrets) {
  static const Patterns kAll;
  kAll.Find(text, secrets);
}

void FindSecretArguments(std::string_view text, Secrets& secrets) {
  static const RE2 kKeyed(
      R"((?i)(?:(?:en|de)crypt|hmac)(?:_?(?:aes|sha|md|udf|string|value|bytea))?\d*`?\s*\()",
      RE2::Latin1);
  static const RE2 kLogin(R"((?i)\b(?:dboutput|getConnection)\s*\()", RE2::Latin1);
  static const RE2 kPairs(
      R"((?i)\b(?:map|named_struct|set|setProperty|setConf|put|option|config)\s*\()", RE2::Latin1);
  static const RE2 kOptions(R"((?i)(?:options|properties)\s*\()", RE2::Latin1);
  static const RE2 kOptionName(R"(['"`]?([\w.-]+)['"`]?\s*=?\s*)", RE2::Latin1);
  static const RE2 kInsert(R"((?i)\binsert\s+into\s+(?:table\s+)?[\w.`]+\s*\()", RE2::Latin1);
  static const RE2 kInList(R"((?i)([\w.]+)`?\)?\s+(?:not\s+)?in\s*\()", RE2::Latin1);
  static const RE2 kAlias(R"((?i)('[^']*'|"[^"]*")(?:\s+as\s+|\s*=\s*)`?([\w.]+))", RE2::Latin1);
  ForEachCall(text, kKeyed, [&](const Arguments& arguments, std::string_view) {
    if (arguments.size() > 1) AddStrings(arguments[1], secrets);
  });
  ForEachCall(text, kLogin, [&](const Arguments& arguments, std::string_view) {
    if (arguments.size() > 2) AddStrings(arguments[2], secrets);
  });
  ForEachCall(text, kPairs, [&](const Arguments& arguments, std::string_view) {
    for (size_t i = 0; i + 1 < arguments.size(); i += 2) {
      const std::optional<Quoted> name = QuotedAt(arguments[i]);
      const std::optional<Quoted> value = QuotedAt(arguments[i + 1]);
      if (name && value && IsSecretSetting(name->value, value->value))
        secrets.push_back(value->value);
    }
  });
  ForEachCall(text, kOptions, [&](const Arguments& options, std::string_view) {
    re2::StringPiece name;
    for (re2::StringPiece option : options) {
      const auto value =
          RE2::Consume(&option, kOptionName, &name) ? QuotedAt(option) : std::nullopt;
      if (value && IsSecretSetting(name, value->value)) secrets.push_back(value->value);
    }
  });
  ForEachCall(text, kInsert, [&](const Arguments& columns, std::string_view rest) {
    AddInsertedValues(columns, rest, secrets);
  });
  re2::StringPiece column;
  re2::StringPiece value;
  for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, kInList, &column);) {
    if (!IsSecretColumn(column)) continue;
    for (const std::string_view item : ArgumentsAt({rest.data() - 1, rest.size() + 1})) {
      if (QuotedAt(item)) AddStrings(item, secrets);
    }
  }
  for (re2::StringPiece rest(text); RE2::FindAndConsume(&rest, kAlias, &value, &column);) {
    if (IsSecretColumn(column)) AddStrings(value, secrets);
  }
}

}  // namespace tezlens
