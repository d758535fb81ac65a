#pragma once

// The part of a finding's advice that needs the models of rules/advice: settings, and the counts
// that they give.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "rules/audit/rule.h"

namespace tezlens {

/// Asks for the settings that bring the vertex closest to `target` tasks.
void AdviseTasks(Finding& finding, int64_t target);
/// Advises one setting, and asks for the count that it gives.
void AdviseSetting(Finding& finding, std::string_view key, std::string value);
/// Ends the advice with a SET of a setting that no model covers. It must hold for the next query of
/// an open session.
void AdviseStatement(Finding& finding, std::string_view key, const std::string& value);

/// Leaves the advice on a vertex's count to the most severe and wasteful of its `findings`, and
/// makes the others point to that one. Returns its rule, or nothing if none advises on the count.
std::string Reconcile(std::vector<Finding>& findings, const Vertex& vertex);
/// The sentence that points to the advice of `rule`.
std::string FollowRule(std::string_view rule);

/// Adds the answer to the finding's question to its advice.
void Answer(Finding& finding, const DagLookup& lookup);
/// Adds in its place what needs no model, or how to get the answer. Answer takes that back.
void Defer(Finding& finding);

/// Calls `visit` if the lookup finds that vertex.
void WithVertex(const DagLookup& lookup, const std::string& dag_id, const std::string& name,
                const std::function<void(const Vertex&)>& visit);

}  // namespace tezlens
