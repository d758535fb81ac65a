#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "src/remote/s3_options.h"

namespace tezlens {

using FileVisitor = std::function<void(std::string_view path, int64_t size)>;

/// Visits every file of `source`: a saved listing ("-" is stdin), a URL on S3 or HDFS, or a
/// folder. Directories and their markers are left out; hidden files such as _SUCCESS are not.
/// A path is as listed: a URL, a plain path, or a key from its bucket's root. Calls come in the
/// listing's order, on the calling thread. Warns on stderr of rounded sizes and unread lines, and
/// throws Error if the listing fails or has no sizes.
void ListFiles(const std::string& source, const S3Options& s3, const FileVisitor& visit);

}  // namespace tezlens
