#pragma once

#include <string>
#include <vector>

namespace tezlens {

struct ConfEntry {
  std::string key;
  std::string value;
};

/// The settings of a Hadoop XML file such as tez-site.xml, of saved `SET -v` output (from the Hive
/// CLI or Beeline), or of a script's SET statements, in order. Throws Error if it has none.
std::vector<ConfEntry> ReadConfFile(const std::string& path);

}  // namespace tezlens
