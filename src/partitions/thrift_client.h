#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "src/partitions/thrift_value.h"

namespace tezlens {

struct ThriftReply {
  ThriftValue result;
  /// Set if the call threw: the id of a declared exception, or 0 for any other.
  std::optional<int16_t> exception;
  std::string message;
  bool unknown_method = false;
};

/// A connection to a metastore: plain TCP, the binary protocol, no framing and no login. Throws
/// Error if the connection fails, naming what the server speaks if that is something else.
class ThriftClient {
 public:
  using StringVisitor = std::function<void(std::string_view)>;

  ThriftClient(const std::string& host, int port, int timeout_seconds);
  ~ThriftClient();

  /// With `each`, a result that is a list of strings is streamed to it, not kept.
  ThriftReply Call(const std::string& method, const ThriftValue& arguments,
                   const StringVisitor& each = nullptr);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tezlens
