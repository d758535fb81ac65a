#include "src/store/packed_scope.h"

#include <lz4.h>

#include "parsers/error.h"
#include "parsers/varint.h"
#include "src/observation/scope_key.h"

namespace tezlens {
namespace {

/// The blob's size follows. A blob itself starts with a chunk header, and so with a zero.
constexpr char kPackedMark = 1;
constexpr int64_t kBestLz4Ratio = 255;

}  // namespace

std::string PackedScope(std::string_view key, std::string_view blob) {
  const ScopeType type = TypeOfScope(key);
  if ((type != ScopeType::kTasks && type != ScopeType::kContainers) ||
      blob.size() > LZ4_MAX_INPUT_SIZE)
    return {};
  const int size = static_cast<int>(blob.size());
  std::string packed(1, kPackedMark);
  PutNumber(packed, size);
  const size_t header = packed.size();
  packed.resize(header + LZ4_compressBound(size));
  packed.resize(header +
                LZ4_compress_default(blob.data(), &packed[header], size, LZ4_compressBound(size)));
  return packed;
}

std::string UnpackedScope(std::string_view stored) {
  if (!stored.starts_with(kPackedMark)) return std::string(stored);
  stored.remove_prefix(1);
  const int64_t size = TakeNumber(stored);
  if (size >= 0 && size <= LZ4_MAX_INPUT_SIZE && size <= kBestLz4Ratio * std::ssize(stored)) {
    std::string blob(size, '\0');
    if (LZ4_decompress_safe(stored.data(), blob.data(), static_cast<int>(stored.size()),
                            static_cast<int>(size)) == size)
      return blob;
  }
  throw Error("cannot read the database", "its record of some tasks is damaged",
              "restore it from a backup, or ingest the logs into a new one");
}

}  // namespace tezlens
