#pragma once

// Schedulers, system journals and container runtimes put a prefix of their own before each line.

#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parsers/log/repaired_text.h"

namespace tezlens {

/// Where a record starts behind other text, or npos.
size_t FindRecord(std::string_view line);

/// True for a line that starts with a time and its zone, as container runtimes write them.
bool IsStamped(std::string_view line);

/// `line` without the prefix of Airflow, Jenkins, syslog, journalctl, Docker or kubectl.
std::string_view WithoutKnownPrefix(std::string_view line);

/// The part of `line` that starts a record, behind any outer prefix. Empty if there is none.
std::string_view RecordIn(std::string_view line);

/// Takes the outer prefixes off the lines of one text. A prefix of an unknown program is learnt
/// from the records that stand behind it, and then taken off their further lines too.
class OuterPrefixes {
 public:
  OuterPrefixes(MessageMatcher& matcher, RepairedText& out) : matcher_(matcher), out_(out) {}

  /// `below` is the text that follows the line.
  void Add(std::string_view line, int32_t number, std::string_view below);
  void Finish();

 private:
  /// The size of the unknown prefix that `line` starts with, or 0.
  size_t LearntPrefix(std::string_view line, std::string_view below);
  void Put(std::string_view line, int32_t number, std::string_view prefix);
  void PutOthers();

  MessageMatcher& matcher_;
  RepairedText& out_;
  bool in_record_ = false;
  bool in_export_ = false;
  /// Of the last record's prefix: its known part, the learnt part behind that, and their size.
  std::string known_shape_;
  std::string learnt_shape_;
  size_t width_ = 0;
  std::set<std::string> learnt_;
  /// What other programs wrote since that record began. It waits for the record's end.
  std::vector<std::pair<std::string, int32_t>> others_;
  /// The start of a long line that a container runtime has split.
  std::string partial_;
  int32_t partial_number_ = 0;
};

}  // namespace tezlens
