#pragma once

#include <string>
#include <string_view>

namespace tezlens::test {

/// Makes up HiveServer2's log, a second to each line.
class ServerLog {
 public:
  static constexpr std::string_view kHandler = "HiveServer2-Handler-Pool: Thread-3";
  static constexpr std::string_view kBackground = "HiveServer2-Background-Pool: Thread-9";

  /// The id of the query with this number.
  static std::string QueryId(int number);

  ServerLog& Line(std::string_view text, std::string_view thread = kBackground);
  /// The lines from here on are about this query.
  ServerLog& Compile(int query, std::string_view sql = "select count(*) from sales");
  ServerLog& Execute();
  /// A DAG of two vertices, up to its last progress line.
  ServerLog& RunDag(int dag, std::string_view caller_suffix = "");
  ServerLog& FailDag(int dag, std::string_view exception = "java.io.EOFException: cut short");
  ServerLog& Complete();

  const std::string& text() const { return text_; }
  /// The same lines as Beeline prints them, with no times and no threads.
  const std::string& console() const { return console_; }

 private:
  std::string text_;
  std::string console_;
  std::string query_;
  std::string sql_;
  int seconds_ = 0;
};

}  // namespace tezlens::test
