#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace tezlens {

/// A login to one service, with the ticket that kinit has left in the cache. Everything throws
/// Error.
class KerberosLogin {
 public:
  enum Mechanism { kKerberos, kSpnego };

  /// `principal` is SERVICE/HOST or SERVICE/HOST@REALM.
  KerberosLogin(std::string principal, Mechanism mechanism);
  ~KerberosLogin();

  /// Takes the server's last token, or "" at first, and gives the one to send.
  std::string Step(std::string_view token);
  /// True once the server has proved who it is.
  bool established() const;
  std::string Wrap(std::string_view message, bool encrypt);
  std::string Unwrap(std::string_view wrapped, bool must_be_encrypted);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The header that logs in to the web server on `host`. No other host can use it, and that one
/// takes it once.
std::string NegotiateHeader(const std::string& host);

}  // namespace tezlens
