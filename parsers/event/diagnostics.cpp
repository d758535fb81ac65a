#include "parsers/event/diagnostics.h"

#include <re2/re2.h>

#include <set>
#include <vector>

#include "parsers/secrets/secrets.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

constexpr std::string_view kQuoted = "quoted";
constexpr std::string_view kCausedBy = "Caused by:";

/// Puts back the line breaks of a trace that were lost, or escaped as in JSON.
std::string WithLostBreaks(std::string_view text) {
  static const RE2 kEscaped(R"((?:\\r)?\\n(?:\\t)*(at |\.\.\. |Caused by:|\]|, errorMessage=))",
                            RE2::Latin1);
  static const RE2 kFrame(R"((\S)[ \t]+(at [\w.$<>/]+\((?:[\w$]+\.\w+(?::\d+)?|Native Method)"
                          R"(|Unknown Source)\)|\.\.\. \d+ more))",
                          RE2::Latin1);
  static const RE2 kAfterFrame(R"((\.java:\d+\)|Method\)|Source\)|\d more)(?: ~?\[[^\]\n]*\])? *)"
                               R"((Caused by:|\]|, errorMessage=))",
                               RE2::Latin1);
  std::string result(text);
  if (Contains(text, "\\n")) RE2::GlobalReplace(&result, kEscaped, "\n\\1");
  // A match takes the last character of the frame before it, so a pass finds every other one.
  for (int pass = 0; pass < 2 && RE2::GlobalReplace(&result, kFrame, "\\1\n\\2") > 0;) ++pass;
  RE2::GlobalReplace(&result, kAfterFrame, "\\1\n\\2");
  return result;
}

/// Most lines of a trace are one frame and nothing else, and need not be searched.
std::string WithLineBreaks(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const std::string_view line = TakeLine(text);
    const std::string_view frame = Trimmed(line);
    const bool whole = frame.starts_with("at ") && frame.find(')') == frame.size() - 1 &&
                       frame.find('\\') == kNpos && frame.find("at ", 1) == kNpos &&
                       frame.find(" more") == kNpos;
    whole ? result += line : result += WithLostBreaks(line);
    result += '\n';
  }
  return result;
}

/// True for a frame that shows what the message does not: that a hash table or a sort buffer was
/// being filled, that the metastore or a file was being read, or that a user's function ran.
bool TellsCause(std::string_view frame) {
  static const RE2 kTelling(
      R"(HashTableLoader\.|\.(?:re)?loadHashTable|\.putRow\(|\.expandAndRehash|MultiHashMap\.put)"
      R"(|Sorter\.(?:<init>|allocateSpace)|MetaStoreClient\.|ThriftHiveMetastore)"
      R"(|^at org\.apache\.(?:orc|parquet|hadoop\.io\.compress)\.)",
      RE2::Latin1);
  constexpr const char* kCalledByHive =
      R"(\.(?:evaluate|iterate|merge|terminate(?:Partial)?|process)\()";
  static const RE2 kPlatform(
      R"(^at (?:org\.apache|javax?|jdk|sun|com\.(?:sun|google|amazon\w*))\.)", RE2::Latin1);
  static const RE2 kEither(kTelling.pattern() + "|" + kCalledByHive, RE2::Latin1);
  return RE2::PartialMatch(frame, kEither) &&
         (!RE2::PartialMatch(frame, kPlatform) || RE2::PartialMatch(frame, kTelling));
}

std::string WithoutOtherFrames(std::string_view text) {
  constexpr int kFramesOfOneException = 2;
  std::string result;
  int frames = 0;
  size_t suppressed_indent = 0;
  while (!text.empty()) {
    const std::string_view whole = TakeLine(text);
    std::string_view line = Trimmed(whole);
    if (line.empty()) continue;
    // A suppressed exception has causes of its own, which are not the error's.
    const size_t indent = line.data() - whole.data();
    if (suppressed_indent > 0 && indent >= suppressed_indent) continue;
    suppressed_indent = line.starts_with("Suppressed: ") ? indent : 0;
    if (suppressed_indent > 0 || line.starts_with("... ") || line.starts_with("|- ")) continue;
    if (!line.starts_with("at ")) {
      frames = 0;
    } else if (frames == kFramesOfOneException || !TellsCause(line)) {
      continue;
    } else {
      ++frames;
      line = line.substr(0, std::min(line.find(')'), line.size() - 1) + 1);
    }
    result.append(result.empty() ? "" : "\n").append(line);
  }
  return result;
}

/// A line, or that part of one in which an attempt or a vertex begins.
struct Piece {
  enum Rank { kNeeded, kTelling, kOther, kRepeated };

  std::string text;  ///< With the line break before it.
  Rank rank = kOther;
  bool kept = false;
};

std::string WithoutMiddle(std::string_view text) {
  constexpr size_t kEachEnd = 400;
  if (text.size() <= 2 * kEachEnd) return std::string(text);
  return std::string(text.substr(0, kEachEnd))
      .append(" ... ")
      .append(text.substr(text.size() - kEachEnd));
}

std::vector<Piece> RankedPieces(std::string_view text) {
  static const RE2 kBreak(
      R"(\n|TaskAttempt \d+ |Vertex (?:failed|killed), |Vertex did not succeed|, errorMessage=)",
      RE2::Latin1);
  std::vector<Piece> pieces;
  std::set<std::string_view> seen;
  size_t innermost = 0;  // Where the last "Caused by" of the current attempt starts.
  bool in_copy = false;
  while (!text.empty()) {
    re2::StringPiece next;
    const bool more = kBreak.Match(text, 1, text.size(), RE2::UNANCHORED, &next, 1);
    const std::string_view whole = text.substr(0, more ? next.data() - text.data() : kNpos);
    text.remove_prefix(whole.size());
    const std::string_view line = Trimmed(whole);
    Piece::Rank rank = Piece::kOther;
    if (whole.front() != '\n' || line.empty()) {
      in_copy = line.starts_with(", errorMessage=");
      innermost = 0;
      rank = in_copy ? Piece::kRepeated : Piece::kNeeded;
    } else if (in_copy) {
      rank = line.starts_with(']') ? Piece::kNeeded : Piece::kRepeated;
    } else if (line.starts_with(kCausedBy)) {
      for (size_t i = innermost; i > 0 && i < pieces.size(); ++i)
        pieces[i].rank = std::max(pieces[i].rank, Piece::kTelling);
      innermost = pieces.size();
      rank = Piece::kNeeded;
    } else if (line.starts_with("at ") || line.starts_with(']')) {
      rank = Piece::kNeeded;
    } else if (!seen.insert(line).second) {
      rank = Piece::kRepeated;
    } else if (Contains(line, "Exception") || Contains(line, "Error")) {
      rank = Piece::kTelling;
    }
    pieces.push_back({WithoutMiddle(whole), rank});
  }
  return pieces;
}

std::string Shortened(std::string_view text) {
  std::vector<Piece> pieces = RankedPieces(text);
  size_t room = kMaxDiagnostics;
  for (const Piece::Rank rank : {Piece::kNeeded, Piece::kTelling, Piece::kOther}) {
    for (Piece& piece : pieces) {
      if (piece.rank != rank) continue;
      if (piece.text.size() > room) break;
      room -= piece.text.size();
      piece.kept = true;
    }
  }
  std::string result;
  for (const Piece& piece : pieces) result += piece.kept ? piece.text : "";
  return result;
}

}  // namespace

std::string CondensedDiagnostics(std::string_view text) {
  const bool has_frames = Contains(text, "at ");
  // Secrets go before anything is cut, as a cut could part a value from its name.
  std::string result =
      WithoutSecrets(WithoutOtherFrames(has_frames ? WithLineBreaks(text) : std::string(text)));
  return result.size() > kMaxDiagnostics ? Shortened(result) : result;
}

void MarkQuoted(FieldWriter& fields) { fields.Set(Field::kKey, kQuoted); }

bool IsQuotedError(const Event& event) {
  return (event.kind == EventKind::kQueryFailed || event.kind == EventKind::kQueryError ||
          event.kind == EventKind::kVertexFailed) &&
         event.fields.Text(Field::kKey) == kQuoted;
}

}  // namespace tezlens
