#include "src/remote/hadoop_http.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "parsers/text.h"
#include "rules/units.h"
#include "src/remote/environment.h"
#include "src/remote/json_view.h"
#include "src/remote/kerberos.h"

namespace tezlens {
namespace {

bool AsksForKerberos(const HttpReply& reply) {
  return reply.status == 401 &&
         RE2::PartialMatch(reply.Header("www-authenticate"), "(?i)negotiate");
}

}  // namespace

HadoopHttp::HadoopHttp(const S3Options& options)
    : http_(options.ca_bundle, options.proxy), user_(HadoopUser()) {}

bool HadoopHttp::UsesKerberos(const std::string& server) {
  const std::lock_guard lock(mutex_);
  return cookies_.contains(server);
}

std::unique_ptr<HttpTransfer> HadoopHttp::Start(const HttpRequest& request) {
  static const RE2 kCookie(R"((hadoop\.auth=[^;\n]{3,}))");
  const std::string server = OriginOf(request.url);
  HttpRequest first = request;
  if (const std::lock_guard lock(mutex_); !cookies_.contains(server)) {
    first.url += (Contains(first.url, "?") ? "&user.name=" : "?user.name=") + UrlEncoded(user_);
  } else if (!cookies_[server].empty()) {
    first.headers.push_back("Cookie: " + cookies_[server]);
  }
  std::unique_ptr<HttpTransfer> transfer = http_.Start(first);
  if (!AsksForKerberos(transfer->reply())) return transfer;
  transfer->Finish();
  transfer.reset();
  HttpRequest login = request;
  login.headers.push_back(NegotiateHeader(HostOf(server)));
  transfer = http_.Start(login);
  const std::lock_guard lock(mutex_);
  RE2::PartialMatch(transfer->reply().Header("set-cookie"), kCookie, &cookies_[server]);
  return transfer;
}

Refusal HadoopRefusalOf(const HttpReply& reply) {
  if (reply.failure != HttpReply::kNone)
    return RefusalOfFailure(reply, "that this machine can reach the server");
  const JsonView error = JsonView::Parse(reply.body)["RemoteException"];
  const std::string name = error["exception"].text();
  const std::string whole = error["message"].text();
  std::string message = whole.substr(0, whole.find('\n'));
  RE2::GlobalReplace(&message, R"(((?:delegation|token)=)[^&\s]+)", R"(\1***)");
  Refusal refusal{fmt::format("HTTP {}{}", reply.status, error ? " " + name + ": " + message : ""),
                  "check that it is the web address of that Hadoop daemon"};
  const auto names = [&](std::string_view exception) {
    return name == exception || Contains(whole, exception);
  };
  if (reply.status == 401 || (reply.status == 403 && Contains(reply.body, "GSSException"))) {
    refusal.cause += ": the login was refused";
    refusal.remedy = "get a ticket with kinit, and check this machine's clock";
  } else if (names("StandbyException")) {
    return {"it is a standby", "check that one of the servers is active, and name that one",
            Refusal::kMayPass};
  } else if (names("AccessControlException") || RE2::PartialMatch(whole, "(?i)not authori[sz]ed")) {
    refusal.remedy = "run as its owner: by kinit, or without Kerberos by HADOOP_USER_NAME";
    refusal.kind = Refusal::kDenied;
  } else if (reply.status == 404 && error) {
    refusal.remedy = "check the path";
    refusal.kind = Refusal::kMissing;
  } else if (MayPass(reply.status) || names("RetriableException") || names("SafeModeException")) {
    refusal.remedy = "run it again later";
    refusal.kind = Refusal::kMayPass;
  } else if (reply.status == 200) {
    refusal.cause = "the reply is not what was asked for";
    refusal.kind = Refusal::kMayPass;
  }
  return refusal;
}

HadoopServers::HadoopServers(std::vector<std::string> servers)
    : servers_(std::move(servers)), active_(servers_.at(0)) {}

std::string HadoopServers::active() {
  const std::lock_guard lock(mutex_);
  return active_;
}

void HadoopServers::Learn(const std::string& server) {
  constexpr size_t kMostServers = 8;
  const std::lock_guard lock(mutex_);
  if (servers_.size() < kMostServers && std::ranges::count(servers_, server) == 0)
    servers_.push_back(server);
}

std::optional<std::string> HadoopServers::At(size_t index) {
  const std::lock_guard lock(mutex_);
  return index < servers_.size() ? std::optional(servers_[index]) : std::nullopt;
}

void HadoopServers::Ask(const std::string& what, const Try& ask) {
  for (int attempt = 1;; ++attempt) {
    std::string causes;
    std::optional<Refusal> refusal;
    const auto may_pass_at = [&](const std::string& server) {
      try {
        refusal = ask(server);
      } catch (const RemoteError&) {
        throw;
      } catch (const Error& error) {
        refusal = {fmt::format("{}: {}", error.what(), error.cause()), error.remedy()};
      }
      if (refusal) {
        causes += fmt::format("{}{} ({})", causes.empty() ? "" : "; ", refusal->cause, server);
        return refusal->kind == Refusal::kMayPass;
      }
      const std::lock_guard lock(mutex_);
      active_ = server;
      return false;
    };
    const std::string first = active();
    bool may_pass = may_pass_at(first);
    for (size_t i = 0; may_pass && At(i); ++i) may_pass = At(i) == first || may_pass_at(*At(i));
    if (!refusal) return;
    if (may_pass && retries_.Again(attempt)) continue;
    refusal->cause = attempt > 1 ? causes + ", in " + Counted(attempt, "try", "tries") : causes;
    throw RemoteError(what, *refusal);
  }
}

}  // namespace tezlens
