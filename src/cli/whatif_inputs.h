#pragma once

// What whatif reads besides logs. Each throws Error for input it cannot use.

#include <string>
#include <vector>

#include "rules/advice/change.h"
#include "rules/advice/file_selection.h"
#include "src/remote/s3_options.h"

namespace tezlens {

/// The KEY=VALUE arguments of --set.
SettingValues ParseAssignments(const std::vector<std::string>& assignments);

/// The modelled settings in the files of --conf. A later value replaces an earlier one.
SettingValues ReadKnownSettings(const std::vector<std::string>& paths);

std::vector<ListedFile> ReadListing(const std::string& source, const S3Options& s3);

}  // namespace tezlens
