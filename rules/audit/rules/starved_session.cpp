#include <fmt/core.h>

#include <algorithm>

#include "rules/audit/measures.h"
#include "rules/shape.h"
#include "rules/units.h"

namespace tezlens::starved_session_rule {
namespace {

constexpr std::string_view kDoc = R"(
### When it fires

An AM's headroom is under `share` of the median of the audited AMs in its queue. Where the queue is
not logged (before Tez 0.9) or has fewer than `min_ams`, the AMs of its cluster stand in. A cluster
is the time stamp in the application ids. There is one finding for each AM; LLAP is left out.

### Why it matters

An AM reads its headroom once and keeps it. One that started at a busy moment groups every later
query for a nearly full queue, even when the queue is idle again.

### What to change

Close the session, or have HiveServer2 renew pooled ones with
`hive.server2.tez.session.lifetime`. Start long-lived sessions when the queue is quiet.
)";

struct Session {
  Number headroom_mb;
  std::string queue;
  /// The first of its vertices that the slots limited, or else its first.
  std::string dag_id;
  std::string vertex;
  int64_t vertices = 0;
  int64_t limited_by_slots = 0;
  std::optional<int64_t> container_ms;
};

/// "application_1700000000000_0007" without its serial number.
std::string_view ClusterOf(std::string_view application_id) {
  return application_id.substr(0, application_id.rfind('_'));
}

class Sessions : public Tracker {
 public:
  explicit Sessions(const Rule& rule) : share_(rule["share"]), min_ams_(rule["min_ams"]) {}

  void Observe(const Subject& subject, Coverage& coverage) override {
    const Vertex& vertex = subject.vertex;
    if (!MayBeGrouped(vertex) || vertex.llap) return;
    if (!vertex.headroom_mb || subject.dag.application_id.empty()) {
      ++coverage.missing[vertex.headroom_mb ? "application id" : "headroom"];
      return;
    }
    Session& session = sessions_[{subject.dag.application_id, subject.dag.attempt.value_or(1)}];
    const bool limited = vertex.limited_by == Limit::kSlots;
    if (session.vertices == 0 || (limited && session.limited_by_slots == 0)) {
      session.headroom_mb = vertex.headroom_mb;
      session.dag_id = subject.dag.id;
      session.vertex = vertex.name;
    }
    if (session.queue.empty()) session.queue = subject.dag.queue;
    ++session.vertices;
    session.limited_by_slots += limited ? 1 : 0;
    session.container_ms = AddKnown(session.container_ms, subject.times.container_ms);
  }

  void Finish(const DagLookup&, Coverage& coverage, const Report& report) override {
    // By cluster and queue. The empty queue has all of the cluster's.
    std::map<std::pair<std::string_view, std::string_view>, std::vector<int64_t>> readings;
    for (const auto& [am, session] : sessions_) {
      readings[{ClusterOf(am.first), ""}].push_back(*session.headroom_mb);
      if (session.queue.empty()) continue;
      readings[{ClusterOf(am.first), session.queue}].push_back(*session.headroom_mb);
    }
    for (auto& [scope, values] : readings) std::ranges::sort(values);

    for (const auto& [am, session] : sessions_) {
      std::string_view queue = session.queue;
      if (std::ssize(readings[{ClusterOf(am.first), queue}]) < min_ams_) queue = "";
      const std::vector<int64_t>& peers = readings[{ClusterOf(am.first), queue}];
      if (std::ssize(peers) < min_ams_) {
        coverage.missing["usual headroom yet"] += session.vertices;
        continue;
      }
      coverage.judged += session.vertices;
      const int64_t median = peers[peers.size() / 2];
      if (median <= 0 || *session.headroom_mb >= share_ * median) continue;
      Finding finding = Describe(session, queue, median, std::ssize(peers));
      finding.application_id = am.first;
      report(std::move(finding), StableHash(am.first, am.second));
    }
  }

 private:
  static Finding Describe(const Session& session, std::string_view queue, int64_t median,
                          int64_t peers) {
    return {
        .dag_id = session.dag_id,
        .message = fmt::format(
            "This AM read {} MB of headroom and kept it; the median {} is {} MB. The slots set the "
            "count in {} of its {}.",
            Commas(*session.headroom_mb),
            queue.empty() ? "on its cluster" : fmt::format("in queue {}", queue), Commas(median),
            Commas(session.limited_by_slots), Counted(session.vertices, "scan")),
        .evidence = {Logged("headroom", session.headroom_mb, Evidence::kMegabytes),
                     Recomputed("median headroom", median, Evidence::kMegabytes),
                     Recomputed("AMs compared", peers)},
        .advice =
            "Close the session: a new AM reads the headroom anew. "
            "hive.server2.tez.session.lifetime renews pooled sessions.",
        .question = {OpenQuestion::kCountAt, median, session.vertex},
        .container_ms = session.container_ms};
  }

  double share_;
  double min_ams_;
  /// By application id and attempt.
  std::map<std::pair<std::string, int64_t>, Session> sessions_;
};

std::unique_ptr<Tracker> Track(const Rule& rule) { return std::make_unique<Sessions>(rule); }

const RegisterRule kRule{{
    .id = "starved-session",
    .severity = Severity::kWarning,
    .summary = "An AM that read a far smaller headroom than its peers",
    .doc = kDoc,
    .thresholds = {{"share", 0.25, "Fires below this share of the median headroom"},
                   {"min_ams", 5, "The fewest AMs that give a median"}},
    .track = Track,
}};

}  // namespace
}  // namespace tezlens::starved_session_rule
