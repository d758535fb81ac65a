#include "rules/path/activity.h"

#include <fmt/core.h>

#include <map>

#include "rules/path/summary.h"

namespace tezlens {

std::string Activity(std::string_view phase) {
  static const std::map<std::string_view, std::string_view> kActivities = {
      {"compile_wait", "waiting to compile"},
      {"compile", "compiling"},
      {"locks", "getting locks"},
      {"prepare", "getting locks and preparing the plan"},
      {kAmWait, "waiting for YARN to start an AM"},
      {kAmStart, "starting the AM"},
      {"session", "getting a session and submitting the DAG"},
      {"session_pool", "waiting for a pooled session"},
      {"submit", "submitting the DAG"},
      {"start", "starting the DAG"},
      {"splits", "making splits"},
      {"container_wait", "waiting for containers"},
      {"launch", "launching tasks"},
      {"run", "running tasks"},
      {"retry", "running attempts that were lost"},
      {"commit", "committing"},
      {"unknown", "not in these logs"},
      {"move", "moving files"},
      {"stats", "updating statistics"}};
  const auto known = kActivities.find(phase);
  return known == kActivities.end() ? fmt::format("running Hive's {} stage", phase)
                                    : std::string(known->second);
}

}  // namespace tezlens
