#pragma once

#include <map>
#include <string>
#include <string_view>

namespace tezlens {

/// HiveServer2 logs a failed fetch with no query id, on the handler thread of the client's
/// connection. That thread also compiled the query, unless the client pools its connections.
class Connections {
 public:
  void NoteCompiling(std::string_view thread, std::string_view query);
  /// The query whose rows `thread` fetches. Empty if that is not certain.
  std::string_view FetchedBy(std::string_view thread) const;

 private:
  std::map<std::string, std::string, std::less<>> last_queries_;  ///< By handler.
  std::map<std::string, std::string, std::less<>> handlers_;      ///< By session.
  bool pooled_ = false;  ///< Some session has used two connections, as Hue's do.
};

}  // namespace tezlens
