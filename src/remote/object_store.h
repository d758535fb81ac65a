#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tezlens {

/// One call of ListObjectsV2. Here and in the reply, paths are relative to the store's root.
struct ListRequest {
  std::string prefix;
  bool one_level = false;  ///< Fold what lies below each directory into its name.
  std::string start_after;
  std::string token;
  bool stamps = false;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 mistakes the comparison with 0.
  auto operator<=>(const ListRequest&) const = default;
};

struct ListedObject {
  std::string path;  ///< Ends in '/' for a directory's marker.
  int64_t size = 0;
  /// These two are given only if the request asks for `stamps`.
  std::optional<int64_t> modified_ms;
  std::string version;  ///< S3's ETag, or HDFS's file id.
};

struct ListPage {
  std::vector<ListedObject> objects;
  std::vector<std::string> directories;  ///< Each ends in '/'.
  std::string next_token;                ///< Empty on the last page.
};

/// The files below one root, such as a table's folder. Safe to call from several threads.
class ObjectStore {
 public:
  virtual ~ObjectStore() = default;

  /// Whether it can list more than one level in a call. A file system cannot.
  virtual bool lists_flat() const = 0;
  /// Throws Error if the page cannot be had.
  virtual ListPage List(const ListRequest& request) = 0;

  /// Requests so far, retries included.
  int64_t calls() const { return calls_; }

 protected:
  void CountCall() { ++calls_; }

 private:
  std::atomic<int64_t> calls_ = 0;
};

/// Follows a listing's tokens, and throws Error if they lead in a circle.
class Pager {
 public:
  explicit Pager(ListRequest request) : request_(std::move(request)) {}

  const ListRequest& request() const { return request_; }
  /// Moves on to the page after `page`. Returns false if there is none.
  bool Advance(const ListPage& page);
  /// Makes the next page start after `path`.
  void JumpPast(std::string path);

 private:
  ListRequest request_;
  std::string landmark_;  ///< An earlier token, renewed at each power of two.
  int64_t pages_ = 0;
};

}  // namespace tezlens
