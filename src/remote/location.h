#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tezlens {

/// Where a table or a log lies. As in Hadoop, the path is literal: nothing in it is
/// percent-encoded.
struct Location {
  std::string scheme;     ///< In lower case. Empty for a plain path.
  std::string authority;  ///< A bucket or a host.
  std::string path;       ///< With no '/' at its end.

  /// Throws Error for an S3 URL with a malformed bucket, or with keys in it.
  static Location Parse(std::string_view text);

  bool is_s3() const;
  bool is_hdfs() const { return scheme == "hdfs" || scheme == "webhdfs" || scheme == "swebhdfs"; }
  bool is_local() const { return scheme.empty() || scheme == "file"; }
  /// Whether both are on one kind of store: s3: and s3a: are, and so are file: and a plain path.
  bool SharesScheme(const Location& other) const;
  std::string url() const;
  /// The start of the table's keys in its bucket: "warehouse/t/", or "" at the root.
  std::string key_prefix() const;
  /// The part of a listed URL, path or key that lies below this location, if it does.
  std::optional<std::string_view> Below(std::string_view listed) const;
};

}  // namespace tezlens
