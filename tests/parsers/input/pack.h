#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "parsers/error.h"
#include "parsers/input/input.h"

namespace tezlens::test {

/// Names and contents.
using Files = std::vector<std::pair<std::string, std::string>>;

/// Lines like a log's, different for each seed.
std::string LogText(size_t lines, unsigned seed = 1);
std::string Noise(size_t size, unsigned seed = 1);

/// `codec` is gzip, zlib, bzip2, xz or zstd; or snappy or lz4 in Hadoop's blocks of 8 KiB.
std::string Compress(const std::string& codec, const std::string& bytes);
/// `format` and `options` are libarchive's, such as "zip" and "compression=store".
std::string Pack(const std::string& format, const Files& files, const std::string& options = "");
/// Of ASCII text, with a BOM.
std::string Utf16(const std::string& text, bool big_endian);

std::string VLong(int64_t value);
/// A container's files as YARN joins them in a TFile's value.
std::string ContainerValue(const Files& files);
/// `records` are container ids and values. A block ends after each record, if `block_size` is 0.
std::string TFile(const std::string& codec, const Files& records, size_t chunk_size = 700,
                  size_t block_size = 0);

/// One upload of files named "container/file". It starts with the SHA-256 of an application's id,
/// unless `hash` is given.
std::string IFile(const std::string& codec, const Files& files, std::string hash = "");

/// Gives at most `step` bytes at a time, as a pipe does. Without a step, it is a regular file.
std::unique_ptr<Stream> StreamOver(std::string bytes, size_t step = SIZE_MAX);

struct Unpacked {
  Files files;
  std::vector<Error> errors;

  /// All files' text, joined.
  std::string text() const;
  /// "what: cause: remedy", a line an error.
  std::string messages() const;
};

/// Reads all of an input named "in", which arrives `step` bytes at a time, into a buffer of `room`.
Unpacked Unpack(std::string bytes, size_t step = SIZE_MAX, size_t room = 1 << 16);

}  // namespace tezlens::test
