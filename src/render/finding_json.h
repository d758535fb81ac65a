#pragma once

#include <string>
#include <vector>

#include "rules/audit/finding.h"
#include "src/render/json.h"

namespace tezlens {

/// The members of a finding's object, which the caller opens and closes.
void WriteFindingMembers(JsonWriter& json, const Finding& finding);

/// The value of `evidence`, on one line.
std::string EvidenceJson(const std::vector<Evidence>& evidence);

}  // namespace tezlens
