#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tezlens {

/// Throws unless `path` is new, an earlier report, or a stream such as "-" or a FIFO. `inputs` are
/// all that the command reads.
void CheckReportPath(const std::string& path, const std::vector<std::string>& inputs);

/// A file is written beside `path`, for its owner alone, and renamed once it is whole.
void WriteReportFile(const std::string& path, std::string_view html);

}  // namespace tezlens
