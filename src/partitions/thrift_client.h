#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "parsers/error.h"
#include "src/partitions/thrift_value.h"
#include "src/remote/s3_options.h"

namespace tezlens {

struct MetastoreOptions {
  std::string uris;  ///< As in hive.metastore.uris. The first that accepts a connection is used.
  std::string user;  ///< Whom the server acts as; by default HADOOP_USER_NAME, else the login.
  /// The server's, in which _HOST stands for its name. Empty for no Kerberos.
  std::string principal;
  int timeout_seconds = 300;
  S3Options http;
};

/// Thrown by the first call on a plain connection.
class MayNeedSasl : public Error {
 public:
  using Error::Error;
};

struct ThriftReply {
  ThriftValue result;
  /// Set if the call threw: the id of a declared exception, or 0 for any other.
  std::optional<int16_t> exception;
  std::string message;
  bool unknown_method = false;
};

/// A connection to a metastore: the binary protocol over plain TCP, SASL or HTTP. Throws
/// Error if the connection fails, naming what the server speaks if that is something else.
class ThriftClient {
 public:
  using StringVisitor = std::function<void(std::string_view)>;

  ThriftClient(const std::string& host, int port, const MetastoreOptions& options);
  ThriftClient(const std::string& url, const MetastoreOptions& options);
  ~ThriftClient();

  /// True if the connection itself does not say who is calling.
  bool is_plain() const;

  /// With `each`, a result that is a list of strings is streamed to it, not kept.
  ThriftReply Call(const std::string& method, const ThriftValue& arguments,
                   const StringVisitor& each = nullptr);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tezlens
