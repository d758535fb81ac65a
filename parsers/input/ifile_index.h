#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tezlens {

/// The index that YARN writes after each upload to an IFile. It lists the earlier uploads too.
struct IFileIndex {
  struct File {
    std::string_view container;
    std::string_view name;
    uint64_t offset = 0;
    uint64_t stored_size = 0;
    uint64_t size = 0;
  };

  std::string_view codec;   ///< none, gz or lzo
  std::vector<File> files;  ///< In the order of their bytes.
};

/// How an index starts: Java's serialisation of an object.
inline constexpr std::string_view kIFileIndexMagic("\xAC\xED\x00\x05\x73\x72", 6);

/// Nothing if `bytes` are no valid index. The result points into them.
std::optional<IFileIndex> ParseIFileIndex(std::string_view bytes);

}  // namespace tezlens
