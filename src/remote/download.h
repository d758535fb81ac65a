#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "parsers/error.h"
#include "parsers/input/input.h"
#include "src/remote/http_client.h"

namespace tezlens {

/// A reply whose body holds a file from some place on.
struct FilePart {
  std::unique_ptr<HttpTransfer> transfer;
  uint64_t offset = 0;                ///< That place. It may lie before the one asked for.
  std::optional<uint64_t> file_size;  ///< Of the whole file, if the reply tells.
  std::string version;
};

/// A file on a server, as it was listed.
struct RemoteFile {
  std::string url;
  uint64_t size = 0;
  std::string stamp;  ///< With the size, it changes when the content does.
  /// Asks for the bytes from an offset on: of the version that an earlier part had, or of the
  /// present one if that is empty. It retries by itself, and throws Error.
  std::function<FilePart(uint64_t offset, const std::string& version)> ask;
  int attempts = 8;     ///< Transfers in a row that may break without giving a byte.
  size_t parallel = 1;  ///< Files that its server may be asked for at once.
};

/// For `ask` to throw if the version is gone.
Error ReplacedMeanwhile(const std::string& url);

/// The bytes of one version of a file. A transfer that breaks or ends early is resumed, and the
/// stream ends only where the file does.
class Download : public Stream {
 public:
  /// Sends the first request. An empty `version` stands for the present one.
  explicit Download(RemoteFile file, uint64_t offset = 0, std::string version = "");

  size_t Read(char* buffer, size_t size) override;

  uint64_t position() const { return position_; }
  /// Of the whole file, which may differ from the listed one. Nothing if the server does not tell.
  std::optional<uint64_t> size() const { return size_; }
  const std::string& version() const { return version_; }

 private:
  void Ask();
  /// 0 once the present transfer has no more.
  size_t ReadPart(char* buffer, size_t size);

  RemoteFile file_;
  uint64_t position_;
  std::string version_;
  std::optional<uint64_t> size_;
  FilePart part_;  ///< Its offset moves on with the reading.
};

}  // namespace tezlens
