#include "rules/shape.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace tezlens {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
bool IsSpace(char c) { return static_cast<unsigned char>(c) <= ' '; }
bool IsOperator(char c) { return c == '<' || c == '>' || c == '=' || c == '!' || c == '|'; }
bool IsWordPart(char c) {
  return IsDigit(c) || (Lower(c) >= 'a' && Lower(c) <= 'z') || c == '_' || (c & 0x80) != 0;
}

/// Cuts HiveQL into tokens. An unclosed quote or comment runs to the end.
class Lexer {
 public:
  explicit Lexer(std::string_view sql) : rest_(sql) {}

  /// The next token, "?" for a literal, or empty at the end.
  std::string_view Next() {
    SkipBlanks();
    if (rest_.empty()) return {};
    const char first = rest_.front();
    if (first == '\'' || first == '"') return Literal(StringEnd());
    if (first == '`') return QuotedName();
    if (const size_t end = NumberEnd()) return Literal(end);
    if (IsWordPart(first)) return Take(Span(0, IsWordPart));
    return Take(IsOperator(first) ? Span(0, IsOperator) : 1);
  }

 private:
  char At(size_t index) const { return index < rest_.size() ? rest_[index] : '\0'; }

  size_t Span(size_t from, bool (*belongs)(char)) const {
    while (from < rest_.size() && belongs(rest_[from])) ++from;
    return from;
  }

  size_t After(std::string_view closing, size_t from) const {
    const size_t found = rest_.find(closing, from);
    return found == std::string_view::npos ? rest_.size() : found + closing.size();
  }

  std::string_view Take(size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view Literal(size_t length) {
    Take(length);
    return "?";
  }

  std::string_view QuotedName() {
    const std::string_view quoted = Take(After("`", 1));
    return quoted.size() > 2 && quoted.back() == '`' ? quoted.substr(1, quoted.size() - 2) : quoted;
  }

  void SkipBlanks() {
    for (Take(Span(0, IsSpace)); rest_.starts_with("--") || rest_.starts_with("/*");
         Take(Span(0, IsSpace))) {
      Take(After(rest_.front() == '-' ? "\n" : "*/", 2));
    }
  }

  size_t StringEnd() const {
    size_t at = 1;
    while (at < rest_.size() && rest_[at] != rest_.front()) at += rest_[at] == '\\' ? 2 : 1;
    return at + 1;
  }

  /// 0 unless a number starts here. Names may start with a digit too.
  size_t NumberEnd() const {
    if (!IsDigit(At(At(0) == '.' ? 1 : 0))) return 0;
    size_t end = Span(0, IsDigit);
    if (At(end) == '.') end = Span(end + 1, IsDigit);
    if (Lower(At(end)) == 'e') {
      const size_t exponent = end + (At(end + 1) == '-' || At(end + 1) == '+' ? 2 : 1);
      if (IsDigit(At(exponent))) end = Span(exponent, IsDigit);
    }
    constexpr size_t kLongestTypeSuffix = 2;  // 1L, 1.5BD
    const size_t word_end = Span(end, IsWordPart);
    return word_end - end <= kLongestTypeSuffix ? word_end : 0;
  }

  std::string_view rest_;
};

/// Drops what must not tell one run from another, now that `shape` is about to get a literal.
void BeforeLiteral(std::string& shape) {
  for (const std::string_view sign : {"= -", "< -", "> -", "(-", ", -"}) {
    if (shape.ends_with(sign)) shape.erase(shape.size() - (sign.front() == '(' ? 1 : 2));
  }
}

/// Folds "?, ?" and "(?), (?)", so that the length of an IN or VALUES list does not count.
void FoldList(std::string& shape) {
  if (shape.ends_with("?, ?")) shape.resize(shape.size() - 3);
  if (shape.ends_with("(?), (?)")) shape.resize(shape.size() - 5);
}

/// Hive 1 names a DAG by its query id, which holds a time stamp of 14 digits.
bool IsQueryId(std::string_view name) {
  return std::search_n(name.begin(), name.end(), 14, true,
                       [](char c, bool) { return IsDigit(c); }) != name.end();
}

}  // namespace

std::string QueryShape(std::string_view sql) {
  std::string shape;
  Lexer lexer(sql);
  for (std::string_view token = lexer.Next(); !token.empty(); token = lexer.Next()) {
    if (token == ";") continue;
    if (token == "?") BeforeLiteral(shape);
    const bool clings = token == "," || token == ")" || token == ".";
    if (!shape.empty() && !clings && shape.back() != '(' && shape.back() != '.') shape += ' ';
    for (const char c : token) shape += Lower(c);
    if (token == "?" || token == ")") FoldList(shape);
  }
  return shape;
}

std::string ShapeOf(const Dag& dag) {
  if (!dag.sql.empty()) return QueryShape(dag.sql);
  // Hive 2 names a DAG by the two ends of its query. The second may start inside a literal.
  const std::string_view head = std::string_view(dag.name).substr(0, dag.name.find("..."));
  if (head.empty() || IsQueryId(head)) return "";
  std::string shape = QueryShape(head) + " …";
  for (const Vertex& vertex : dag.vertices) {
    shape += " [" + vertex.name;
    for (const Input& input : vertex.inputs) {
      shape += " " + (input.table.empty() ? input.alias : input.table);
    }
    shape += "]";
  }
  return shape;
}

uint64_t StableHash(std::string_view text, uint64_t seed) {
  return text.empty() ? seed : XXH64(text.data(), text.size(), seed);
}

}  // namespace tezlens
