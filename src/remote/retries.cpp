#include "src/remote/retries.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <chrono>
#include <random>
#include <thread>

#include "src/ingest/live.h"

namespace tezlens {

Refusal RefusalOfFailure(const HttpReply& reply, const std::string& address) {
  switch (reply.failure) {
    case HttpReply::kUnreachable:
      return {reply.failure_text, "check " + address + "; behind a proxy, add --proxy",
              Refusal::kMayPass};
    case HttpReply::kUntrusted:
      return {reply.failure_text,
              "name the authority of the server's certificate with --ca-bundle"};
    case HttpReply::kProxyLogin:
      return {"the proxy asks for a login", "give --proxy http://USER:PASSWORD@HOST:PORT"};
    default:
      return {reply.failure_text, "check the network and " + address + ", and run it again",
              Refusal::kMayPass};
  }
}

bool MayPass(long status) {
  return (status >= 500 && status != 501) || status == 429 || status == 408;
}

std::string Redacted(std::string text, std::initializer_list<std::string> secrets) {
  for (const std::string& secret : secrets) {
    if (secret.size() < 8) continue;
    for (const std::string& form : {secret, UrlEncoded(secret)})
      boost::replace_all(text, form, "***");
  }
  return text.substr(0, 500);
}

bool BackOff(int attempt) {
  using std::chrono::milliseconds;
  // Doubles from 100 ms to at most 20 s. The jitter keeps parallel requests from returning at once.
  const int ceiling = std::min(50 << std::min(attempt, 10), 20000);
  std::random_device random;
  int left = std::uniform_int_distribution(ceiling / 2, ceiling)(random);
  for (; left > 0 && !StopRequested(); left -= 100)
    std::this_thread::sleep_for(milliseconds(std::min(left, 100)));
  return !StopRequested();
}

void Retries::Note(const HttpReply& reply) {
  if (reply.failure != HttpReply::kUnreachable) reached_ = true;
  if (reply.status / 100 == 2) given_up_in_a_row_ = 0;
}

bool Retries::Again(int attempt) {
  // A server that has gone for good must not cost each of a million files its pauses.
  constexpr int kGone = 16;
  if (given_up_in_a_row_ < kGone && attempt < (reached_ ? attempts_ : until_reached_))
    return BackOff(attempt);
  ++given_up_in_a_row_;
  return false;
}

}  // namespace tezlens
