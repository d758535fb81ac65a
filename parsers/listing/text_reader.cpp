#include "parsers/listing/text_reader.h"

#include <algorithm>

#include "parsers/error.h"

namespace tezlens {
namespace {

constexpr size_t kReadSize = 64 << 10;
constexpr size_t kLongestLine = 1 << 20;
constexpr std::string_view kBlanks = " \t\r";

}  // namespace

std::string_view TextReader::Ahead(size_t size) {
  while (buffer_.size() - start_ < size && !ended_) {
    buffer_.erase(0, start_);
    start_ = 0;
    const size_t kept = buffer_.size();
    buffer_.resize(kept + kReadSize);
    buffer_.resize(kept + member_.bytes->Read(&buffer_[kept], kReadSize));
    ended_ = buffer_.size() == kept;
  }
  return std::string_view(buffer_).substr(start_);
}

std::optional<std::string_view> TextReader::NextLine() {
  std::string_view ahead = Ahead(1);
  if (ahead.empty()) return std::nullopt;
  ++line_;
  const auto length = [&]() -> size_t {
    return std::ranges::find_if(ahead, [](char c) { return c == '\n' || c == '\r'; }) -
           ahead.begin();
  };
  // One byte more tells CR from CRLF.
  size_t end = length();
  for (; end + 2 > ahead.size() && !ended_; end = length()) {
    if (ahead.size() > kLongestLine) {
      throw Error("cannot read " + position(), "the line is longer than 1 MiB",
                  "give a file with one path or partition on each line");
    }
    ahead = Ahead(ahead.size() + 1);
  }
  Skip(std::min(end + (ahead.substr(end, 2) == "\r\n" ? 2 : 1), ahead.size()));
  return ahead.substr(0, end);
}

void ForEachText(const std::string& path, const std::function<void(TextReader&)>& read) {
  Unpacker unpacker(path == "-" ? "stdin" : path, OpenFile(path));
  while (std::optional<Member> member = unpacker.Next()) {
    TextReader reader(std::move(*member));
    read(reader);
  }
}

void UnreadLines::Add(const TextReader& reader, std::string_view line) {
  if (count++ == 0) first = reader.position() + ": " + std::string(line.substr(0, 120));
}

std::string_view WithoutLeadingBlanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

std::string_view WithoutTrailingBlanks(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

}  // namespace tezlens
