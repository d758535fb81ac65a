#pragma once

#include <optional>
#include <string>

#include "parsers/input/lookahead.h"

namespace tezlens {

constexpr size_t kMaxMessageBytes = 64 << 20;

/// The protobuf messages of a Hadoop SequenceFile, as Tez's ProtoMessageWriter writes it for Tez's
/// history and for Hive's. Several such files may follow each other, as after `hdfs dfs -cat`.
class SequenceFile {
 public:
  SequenceFile(std::string name, Stream& bytes);

  /// Nothing at the end. Throws Error at damage.
  std::optional<std::string> Next();
  /// It ended inside a message, as a file does that is still being written.
  bool unfinished() const { return unfinished_; }

 private:
  /// Each of these gives less than it should only if it sets `unfinished_`.
  std::string Take(size_t size);
  std::string TakeText();
  void TakeHeader();

  std::string MessageIn(std::string value) const;
  [[noreturn]] void Fail(const char* cause) const;

  std::string name_;
  Lookahead input_;
  std::string sync_;
  bool compressed_ = false;
  bool unfinished_ = false;
};

}  // namespace tezlens
