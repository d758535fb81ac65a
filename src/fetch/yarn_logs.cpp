#include "src/fetch/yarn_logs.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "parsers/listing/partition_name.h"

namespace tezlens {

YarnLogs::YarnLogs(YarnClient& yarn, Stores& stores, Wanted wanted)
    : yarn_(yarn), wanted_(std::move(wanted)) {
  if (wanted_.application.has_application()) {
    known_ = yarn_.Find(wanted_.application.ApplicationId());
    if (known_ && known_->aggregation != "SUCCEEDED") unaggregated_[known_->id] = {*known_};
  } else {
    AskForAll();
  }
  if (known_ && known_->aggregation == "DISABLED") return;
  // A running application has aggregated files only where aggregation rolls, and YARN then says so.
  if (known_ && known_->finished_ms == 0 && known_->aggregation == "NOT_START") return;
  if (stores.conf().empty()) {
    throw Error("cannot tell where YARN aggregates logs",
                "the ResourceManager does not show its settings, and there are none here",
                "set HADOOP_CONF_DIR, or give the folder as a webhdfs:// URL with --id",
                kExitUsage);
  }
  for (Location root : stores.conf().AggregationRoots()) {
    if (known_ && !known_->user.empty()) root.path += "/" + known_->user;
    searched_ += (searched_.empty() ? "" : " and ") + root.url();
    walks_.push_back(stores.Walk(root, wanted_, /*must_exist=*/false));
  }
}

void YarnLogs::AskForAll() {
  for (const YarnApplication& application : yarn_.List()) {
    const bool early =
        application.finished_ms > 0 && application.finished_ms < wanted_.since.value_or(INT64_MIN);
    const bool late = application.started_ms >= wanted_.until.value_or(INT64_MAX);
    if (AsciiLower(application.type) != "tez" || early || late) {
      wanted_.left_out.insert(application.id);
    } else if (application.aggregation != "SUCCEEDED") {
      unaggregated_[application.id] = {application};
    }
  }
}

void YarnLogs::Note(const FoundLog& log) {
  if (log.failure || !log.skipped.empty()) return;
  const PathFacts facts = FactsOfPath(log.file.url);
  const auto pending = unaggregated_.find(facts.id.ApplicationId());
  if (pending != unaggregated_.end()) pending->second.files.emplace(facts.name);
}

void YarnLogs::AskNodes(const Unaggregated& pending) {
  const YarnApplication& application = pending.application;
  const size_t before = found_.size();
  const auto fail = [&](const std::string& url, const Error& error) {
    found_.push_back({.file = {url}, .failure = error});
  };
  std::vector<AmContainer> containers;
  try {
    containers = yarn_.AmContainersOf(application.id);
  } catch (const Error& error) {
    fail(application.id, error);
  }
  for (const AmContainer& container : containers) {
    // A node's file is HOST_PORT, with a time added where aggregation rolls.
    const std::string start = HostOf(container.node_manager) + "_";
    const auto is_whole = [&](const std::string& name) {
      return name.starts_with(start) && name.find('_', start.size()) == std::string::npos;
    };
    if (application.finished_ms > 0 && std::ranges::any_of(pending.files, is_whole)) continue;
    try {
      for (RemoteFile& file : yarn_.FilesOf(container)) found_.push_back({std::move(file)});
    } catch (const Error& error) {
      fail(container.id, error);
    }
  }
  if (!known_ && found_.size() == before && pending.files.empty() && !containers.empty()) {
    found_.push_back({.file = {application.id},
                      .skipped = "its logs were not aggregated, and have left their node"});
  }
}

Error YarnLogs::NothingFound() const {
  const std::string what = "found no logs of " + wanted_.application.ApplicationId();
  if (!known_) {
    return {what,
            fmt::format("{} does not know it, and it is not in {}", yarn_.active(), searched_),
            "check the id and the cluster; YARN deletes logs after "
            "yarn.log-aggregation.retain-seconds"};
  }
  if (known_->finished_ms == 0) {
    return {what, "it is " + known_->state + ", and its AM has written none yet",
            "run it again once it is RUNNING; until then it waits for room in its queue"};
  }
  if (known_->aggregation == "DISABLED") {
    return {what, "log aggregation is off, and its AM's node has none",
            "set yarn.log-aggregation-enable, which keeps those of later queries"};
  }
  return {what,
          fmt::format("it is {}, its aggregation is {}, and {} has no file of it", known_->state,
                      known_->aggregation, searched_),
          "if it has only just ended, run it again"};
}

std::optional<FoundLog> YarnLogs::Next() {
  for (; next_walk_ < walks_.size(); ++next_walk_) {
    if (std::optional<FoundLog> log = walks_[next_walk_]->Next()) {
      Note(*log);
      found_any_ |= log->skipped.empty();
      return log;
    }
  }
  while (found_.empty() && !unaggregated_.empty())
    AskNodes(unaggregated_.extract(unaggregated_.begin()).mapped());
  if (found_.empty() && !found_any_ && wanted_.application.has_application()) {
    found_.push_back(
        {.file = {wanted_.application.ApplicationId()}, .named = true, .failure = NothingFound()});
  }
  if (found_.empty()) return std::nullopt;
  found_any_ = true;
  FoundLog next = std::move(found_.front());
  found_.pop_front();
  return next;
}

}  // namespace tezlens
