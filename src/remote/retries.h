#pragma once

#include <atomic>
#include <initializer_list>
#include <string>

#include "parsers/error.h"
#include "src/remote/http_client.h"

namespace tezlens {

/// Why a request did not get what it asked for.
struct Refusal {
  enum Kind {
    kFinal,
    kMayPass,
    kMissing,  ///< What it asked for does not exist.
    kDenied,
  };
  std::string cause;
  std::string remedy;
  Kind kind = kFinal;
};

/// The refusal at which a request was given up.
class RemoteError : public Error {
 public:
  RemoteError(const std::string& what, const Refusal& refusal)
      : Error(what, refusal.cause, refusal.remedy), kind_(refusal.kind) {}

  Refusal::Kind kind() const { return kind_; }

 private:
  Refusal::Kind kind_;
};

/// For a reply that has a `failure`. `address` is what the user names the server with.
Refusal RefusalOfFailure(const HttpReply& reply, const std::string& address);
/// True for the statuses of a server that is busy, or has failed for the moment.
bool MayPass(long status);

/// What a server said, made short and without `secrets`: it may quote the request back.
std::string Redacted(std::string text, std::initializer_list<std::string> secrets);

/// Sleeps after a failed try. False if the run is to stop instead.
bool BackOff(int attempt);

/// How often one server is asked for the same thing. For any thread.
class Retries {
 public:
  /// 0 stands for the default: 8 tries, but 3 while the server has never been reached, as it is
  /// then more likely misnamed than busy.
  explicit Retries(int attempts = 0)
      : attempts_(attempts > 0 ? attempts : 8), until_reached_(attempts > 0 ? attempts : 3) {}

  int attempts() const { return attempts_; }
  /// Call it for every reply.
  void Note(const HttpReply& reply);
  /// Backs off and returns true if there is a try left after this one.
  bool Again(int attempt);

 private:
  int attempts_;
  int until_reached_;
  std::atomic<bool> reached_ = false;
  std::atomic<int> given_up_in_a_row_ = 0;
};

}  // namespace tezlens
