#include "parsers/listing/json_listing.h"

#include <fmt/core.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <utility>

#include "parsers/error.h"

namespace tezlens {
namespace {

/// A TextReader as RapidJSON reads it. simdjson would need the whole document in memory.
class Bytes {
 public:
  using Ch = char;
  explicit Bytes(TextReader& text) : text_(text), ahead_(text.Ahead(1)) {}

  char Peek() const { return ahead_.empty() ? '\0' : ahead_.front(); }
  char Take() {
    if (ahead_.empty()) return '\0';
    const char c = ahead_.front();
    ++taken_;
    text_.Skip(1);
    ahead_.remove_prefix(1);
    if (ahead_.empty()) ahead_ = text_.Ahead(1);
    return c;
  }
  size_t Tell() const { return taken_; }

  // Only parsing in place writes.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*unused*/) {}
  static size_t PutEnd(char* /*unused*/) { return 0; }

 private:
  TextReader& text_;
  std::string_view ahead_;
  size_t taken_ = 0;
};

class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
 public:
  explicit Handler(const EntryVisitor& visit) : visit_(visit) {}

  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    member_.assign(text, size);
    if (depth_ == 1) in_delete_markers_ = member_ == "DeleteMarkers";
    // The reply to an empty prefix has no "Contents".
    for (const char* known : {"Key", "Contents", "KeyCount", "RequestCharged", "Prefix"}) {
      understood = understood || member_ == known;
    }
    has_members = true;
    return true;
  }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view value(text, size);
    if (member_ == "Key") {
      key_ = value;
      key_depth_ = depth_;
      any_plain_equals = any_plain_equals || value.find('=') != std::string_view::npos;
      any_encoded_equals = any_encoded_equals || value.find("%3D") != std::string_view::npos;
    }
    if (member_ == "Prefix" && depth_ > 1) one_level = true;
    if (member_ == "Prefix" && depth_ == 1) listing.prefix = value;
    if (member_ == "StartAfter" || member_ == "Marker" || member_ == "KeyMarker") {
      listing.start_after = value;
    }
    if (member_ == "NextToken" || member_ == "NextContinuationToken") listing.truncated = true;
    if (member_ == "fileFormat") manifest.format = value;
    if (member_ == "fileSchema") manifest.schema = value;
    if (member_ == "key") part_.key = value;
    if (member_ == "MD5checksum") part_.md5 = value;
    return true;
  }
  bool Bool(bool value) {
    if (member_ == "IsTruncated" && value) listing.truncated = true;
    if (member_ == "IsLatest") old_version_ = !value;
    return true;
  }
  bool Uint(unsigned value) { return Uint64(value); }
  bool Uint64(uint64_t value) {
    if (member_ == "Size") size_ = static_cast<int64_t>(std::min<uint64_t>(value, INT64_MAX));
    if (member_ == "size") part_.size = value;
    return true;
  }
  bool StartObject() { return ++depth_ < kDeepest; }
  bool EndObject(rapidjson::SizeType /*members*/) {
    if (key_ && depth_ == key_depth_) {
      if (!old_version_ && !in_delete_markers_) visit_(*key_, size_);
      old_version_ = false;
      key_.reset();
      size_.reset();
    }
    if (!part_.key.empty()) manifest.parts.push_back(std::exchange(part_, {}));
    --depth_;
    return true;
  }
  bool StartArray() { return StartObject(); }
  bool EndArray(rapidjson::SizeType /*items*/) { return --depth_ >= 0; }

  InventoryManifest manifest;
  JsonListing listing;
  bool any_plain_equals = false;
  bool any_encoded_equals = false;
  bool one_level = false;
  bool understood = false;
  bool has_members = false;

 private:
  static constexpr int kDeepest = 32;

  const EntryVisitor& visit_;
  std::string member_;
  std::optional<std::string> key_;
  std::optional<int64_t> size_;
  bool old_version_ = false;
  bool in_delete_markers_ = false;
  InventoryPart part_;
  int depth_ = 0;
  int key_depth_ = 0;
};

}  // namespace

JsonListing ReadJsonListing(TextReader& text, const EntryVisitor& visit) {
  const std::string remedy = "save it with `aws s3api list-objects-v2 --bucket B --prefix P/`";
  Bytes bytes(text);
  Handler handler(visit);
  const rapidjson::ParseResult result =
      rapidjson::Reader().Parse<rapidjson::kParseStopWhenDoneFlag>(bytes, handler);
  if (result.IsError()) {
    throw Error(text.name() + " is damaged or cut short",
                fmt::format("at byte {} of its JSON: {}", result.Offset(),
                            rapidjson::GetParseError_En(result.Code())),
                remedy);
  }
  if (!handler.manifest.format.empty()) return {.manifest = std::move(handler.manifest)};
  if (handler.one_level) {
    throw Error("cannot use " + text.name(),
                "it was made with --delimiter, so lists one level only", remedy);
  }
  if (handler.has_members && !handler.understood) {
    throw Error(text.name() + " is not a listing", "its JSON has no object with a \"Key\"", remedy);
  }
  // "EncodingType" does not tell: the CLI may print it after decoding the keys, or leave it out.
  if (handler.any_encoded_equals && !handler.any_plain_equals) {
    throw Error("cannot use " + text.name(),
                "its keys have %3D for each =, as --encoding-type url leaves them", remedy);
  }
  return handler.listing;
}

}  // namespace tezlens
