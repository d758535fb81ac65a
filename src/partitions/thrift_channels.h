#pragma once

// The ways to a metastore besides a plain socket. Their transports throw Error or TException.

#include <memory>
#include <string>

#include "src/remote/s3_options.h"

namespace apache::thrift::transport {
class TTransport;
}

namespace tezlens {

using ThriftTransport = std::shared_ptr<apache::thrift::transport::TTransport>;

/// Logs in over an open `socket` with SASL's GSSAPI mechanism, and takes the strongest protection
/// that the server offers. `principal` is as for KerberosLogin.
ThriftTransport LogInWithSasl(ThriftTransport socket, const std::string& principal);

/// Posts each call to `url`, as `user` unless the server asks for Kerberos.
ThriftTransport OverHttp(const std::string& url, const std::string& user, int timeout_seconds,
                         const S3Options& options);

}  // namespace tezlens
