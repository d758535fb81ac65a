#include "src/cli/whatif_inputs.h"

#include <fmt/core.h>

#include "parsers/conf/conf_file.h"
#include "parsers/text.h"
#include "rules/advice/map_model.h"
#include "src/format/terminal.h"
#include "src/partitions/file_listing.h"

namespace tezlens {

SettingValues ParseAssignments(const std::vector<std::string>& assignments) {
  SettingValues values;
  for (const std::string& assignment : assignments) {
    const std::string what = "cannot use --set " + assignment;
    // A statement pasted from a script will do.
    std::string_view text = Trimmed(assignment);
    if (text.starts_with("SET ") || text.starts_with("set ")) text.remove_prefix(4);
    if (text.ends_with(';')) text.remove_suffix(1);
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos) {
      throw Error(what, "it has no value", "--set KEY=VALUE", kExitUsage);
    }
    const std::string_view given = Trimmed(text.substr(0, equals));
    const std::string_view value = Trimmed(text.substr(equals + 1));
    const std::string_view key = ModelledKey(given);
    if (given.ends_with("split.maxsize") || given == "mapred.max.split.size") {
      throw Error(what,
                  "text and Parquet splits ignore this setting, and whatif does not model ORC's",
                  fmt::format("--set {}={}, which limits what a task reads", kMaxSizeKey, value),
                  kExitUsage);
    }
    if (key.empty()) {
      const std::string_view nearest = NearestKey(given);
      throw Error(what, fmt::format("{} is not a setting that whatif models", given),
                  nearest.empty()
                      ? "a setting listed in docs/tuning.md, such as " + std::string(kWavesKey)
                      : fmt::format("--set {}={}", nearest, value),
                  kExitUsage);
    }
    if (key == kBlockSizeKey || key == kS3BlockSizeKey) {
      throw Error(what, "whatif takes the block size as a fact about the files, not as a change",
                  "give it in a file with --conf", kExitUsage);
    }
    const auto plain = PlainValue(key, value);
    if (!plain) {
      throw Error(what, fmt::format("\"{}\" is no value of {}", value, key),
                  std::string(ExpectedValue(key)), kExitUsage);
    }
    values.Set(key, *plain);
  }
  return values;
}

SettingValues ReadKnownSettings(const std::vector<std::string>& paths) {
  SettingValues values;
  for (const std::string& path : paths) {
    bool any = false;
    for (const ConfEntry& entry : ReadConfFile(path)) {
      const std::string_view key = ModelledKey(entry.key);
      if (key.empty() || entry.value.empty()) continue;
      any = true;
      if (const auto plain = PlainValue(key, entry.value)) {
        values.Set(key, *plain);
      } else {
        PrintNote(fmt::format("{}: ignored {}={}; it takes {}", path, key,
                              Abridged(entry.value, 40), ExpectedValue(key)));
      }
    }
    if (!any) PrintNote(path + " has no setting that bears on task counts or times");
  }
  return values;
}

std::vector<ListedFile> ReadListing(const std::string& source, const S3Options& s3) {
  std::vector<ListedFile> files;
  int64_t bytes = 0;
  ListFiles(source, s3, [&](std::string_view path, int64_t size) {
    if (size < 0 || size > kMostBytes - bytes) {
      throw Error("cannot use the listing " + source,
                  fmt::format("its sizes pass 64 PiB at {}", path), "list one table's folder");
    }
    bytes += size;
    files.push_back({std::string(path), size});
  });
  return files;
}

}  // namespace tezlens
