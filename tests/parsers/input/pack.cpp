#include "tests/parsers/input/pack.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <lz4.h>
#include <snappy.h>

#include <algorithm>
#include <boost/iostreams/filter/zlib.hpp>
#include <random>

#include "parsers/input/lookahead.h"
#include "parsers/input/tfile_index.h"

namespace tezlens::test {
namespace {

la_ssize_t Append(archive* /*writer*/, void* out, const void* bytes, size_t size) {
  static_cast<std::string*>(out)->append(static_cast<const char*>(bytes), size);
  return size;
}

std::string Write(const std::string& format, const std::string& filter, const Files& files,
                  const std::string& options) {
  std::string out;
  const std::unique_ptr<archive, int (*)(archive*)> owner(archive_write_new(), archive_write_free);
  archive* writer = owner.get();
  const auto check = [writer](int status) {
    if (status < ARCHIVE_WARN) throw std::runtime_error(archive_error_string(writer));
  };
  check(archive_write_set_format_by_name(writer, format.c_str()));
  if (!filter.empty()) check(archive_write_add_filter_by_name(writer, filter.c_str()));
  check(archive_write_set_options(writer, options.c_str()));
  if (!options.starts_with("encryption")) check(archive_write_set_bytes_in_last_block(writer, 1));
  check(archive_write_set_passphrase(writer, "secret"));
  check(archive_write_open(writer, &out, nullptr, Append, nullptr));
  for (const auto& [name, content] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_mode(entry, name.ends_with('/') ? AE_IFDIR | 0755 : AE_IFREG | 0644);
    archive_entry_set_size(entry, content.size());
    check(archive_write_header(writer, entry));
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  check(archive_write_close(writer));
  return out;
}

std::string Zlib(const std::string& bytes) {
  boost::iostreams::zlib_compressor compressor;
  std::string packed(bytes.size() * 2 + 64, '\0');
  const char* in = bytes.data();
  char* out = packed.data();
  compressor.filter().filter(in, in + bytes.size(), out, out + packed.size(), true);
  packed.resize(out - packed.data());
  return packed;
}

std::string BigEndian(uint64_t value, int size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(value >> (8 * size));
  return bytes;
}

std::string Utf(const std::string& text) { return BigEndian(text.size(), 2) + text; }
std::string Str(const std::string& text) { return VLong(text.size()) + text; }

std::string Record(const std::string& key, const std::string& value, size_t chunk_size) {
  std::string record = Str(Utf(key));
  size_t at = 0;
  for (; value.size() - at >= chunk_size; at += chunk_size) {
    record += VLong(-static_cast<int64_t>(chunk_size)) + value.substr(at, chunk_size);
  }
  return record + Str(value.substr(at));
}

std::string Chunk(const std::string& codec, const std::string& text) {
  std::string chunk(snappy::MaxCompressedLength(text.size()) + 64, '\0');
  size_t size = 0;
  if (codec == "snappy") {
    snappy::RawCompress(text.data(), text.size(), chunk.data(), &size);
  } else {
    size = LZ4_compress_default(text.data(), chunk.data(), static_cast<int>(text.size()),
                                static_cast<int>(chunk.size()));
  }
  return BigEndian(size, 4) + chunk.substr(0, size);
}

std::string HadoopBlocks(const std::string& codec, const std::string& bytes) {
  constexpr size_t kBlock = 8 << 10;
  std::string blocks = bytes.empty() ? BigEndian(0, 4) : "";
  for (size_t at = 0; at < bytes.size(); at += kBlock) {
    const std::string text = bytes.substr(at, kBlock);
    blocks += BigEndian(text.size(), 4) + Chunk(codec, text);
  }
  return blocks;
}

// Java's serialisation marks its parts with letters: r starts a class, s an object and t a string.
std::string JavaClass(const std::string& name, const std::vector<std::string>& members,
                      bool has_write_method = false) {
  std::string bytes = "r" + Utf(name) + BigEndian(1, 8) + BigEndian(has_write_method ? 3 : 2, 1) +
                      BigEndian(members.size(), 2);
  for (const std::string& member : members) {
    bytes += member[0] + Utf(member.substr(2));
    if (member[0] == 'L') bytes += "t" + Utf("Ljava/lang/Object;");
  }
  return bytes + "xp";
}

class MemoryFile : public Stream {
 public:
  MemoryFile(std::string bytes, size_t step) : bytes_(std::move(bytes)), step_(step) {}

  size_t Read(char* buffer, size_t size) override {
    const size_t count = ReadAt(at_, buffer, std::min(size, step_));
    at_ += count;
    return count;
  }

  std::optional<uint64_t> FileSize() const override {
    return step_ == SIZE_MAX ? std::optional(bytes_.size()) : std::nullopt;
  }

  size_t ReadAt(uint64_t offset, char* buffer, size_t size) override {
    return offset < bytes_.size() ? bytes_.copy(buffer, size, offset) : 0;
  }

 private:
  std::string bytes_;
  size_t step_;
  size_t at_ = 0;
};

}  // namespace

std::string Noise(size_t size, unsigned seed) {
  std::mt19937 random(seed);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

std::string LogText(size_t lines, unsigned seed) {
  std::mt19937 random(seed);
  std::string text;
  for (size_t line = 0; line < lines; ++line) {
    text += fmt::format("2024-03-01 10:00:00,{:03} [INFO] [main] task {} is done\n", line % 1000,
                        random());
  }
  return text;
}

std::string Compress(const std::string& codec, const std::string& bytes) {
  if (codec == "zlib") return Zlib(bytes);
  if (codec == "snappy" || codec == "lz4") return HadoopBlocks(codec, bytes);
  const char* options = codec == "gzip" ? "!timestamp" : "compression-level=1";
  return Write("raw", codec, {{"data", bytes}}, options);
}

std::string Pack(const std::string& format, const Files& files, const std::string& options) {
  return Write(format, "", files, options);
}

std::string Utf16(const std::string& text, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : text) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

std::string VLong(int64_t value) {
  if (value >= -32 && value < 128) return BigEndian(value, 1);
  if (value >> 8 >= -20 && value >> 8 < 20) return BigEndian(value - (52 << 8), 2);
  if (value >> 16 >= -16 && value >> 16 < 16) return BigEndian(value - (88 << 16), 3);
  if (value >> 24 >= -8 && value >> 24 < 8) return BigEndian(value - (112 << 24), 4);
  int size = 4;
  while (size < 8 && value >> (8 * size - 1) != 0 && value >> (8 * size - 1) != -1) ++size;
  return BigEndian(size - 129, 1) + BigEndian(value, size);
}

std::string ContainerValue(const Files& files) {
  std::string value;
  for (const auto& [name, content] : files) {
    value.append(Utf(name)).append(Utf(std::to_string(content.size()))).append(content);
  }
  return value;
}

std::string TFile(const std::string& codec, const Files& records, size_t chunk_size,
                  size_t block_size) {
  std::string file(kTFileMagic);
  const auto add_block = [&file](const std::string& block_codec, const std::string& raw) {
    const size_t offset = file.size();
    if (block_codec == "gz") {
      file += Zlib(raw);
    } else {
      // The framing of Hadoop's lzo, around bytes that no test decodes.
      file += block_codec == "lzo" ? BigEndian(raw.size(), 4) + raw : raw;
    }
    return VLong(offset) + VLong(file.size() - offset) + VLong(raw.size());
  };

  std::string block = Record("VERSION", BigEndian(1, 4), chunk_size) +
                      Record("APPLICATION_ACL", Utf("VIEW_APP") + Utf("hive"), chunk_size) +
                      Record("APPLICATION_OWNER", Utf("hive"), chunk_size);
  std::string regions;
  int64_t blocks = 0;
  for (size_t i = 0; i <= records.size(); ++i) {
    if (i < records.size()) block += Record(records[i].first, records[i].second, chunk_size);
    if (block.size() > (i < records.size() ? block_size : 0)) {
      regions += add_block(codec, std::exchange(block, ""));
      ++blocks;
    }
  }

  std::string index = VLong(3);
  const auto add_meta = [&](const char* name, const std::string& meta_codec,
                            const std::string& raw) {
    index += Str(name) + Str(meta_codec) + add_block(meta_codec, raw);
  };
  const std::string version = BigEndian(1, 2) + BigEndian(0, 2);
  add_meta("data:TFile.meta", "none", version + VLong(records.size() + 3) + Str(""));
  add_meta("data:TFile.index", codec, Str(Str(Utf("VERSION"))));
  add_meta("data:BCFile.index", codec, Str(codec) + VLong(blocks) + regions);
  return file + index + BigEndian(file.size(), 8) + version + std::string(kTFileMagic);
}

std::string IFile(const std::string& codec, const Files& files, std::string hash) {
  if (hash.empty()) {
    hash = BigEndian(0x63766642D568707B, 8) + BigEndian(0x397B9ADDF209494D, 8) +
           BigEndian(0x687026D766C0CC45, 8) + BigEndian(0x88E28957AD1FA9C8, 8);
  }
  std::string file = hash;
  std::string index = BigEndian(0xACED0005, 4) + "s" +
                      JavaClass("C$IndexedLogsMeta", {"L compressName", "L logMetas"}) + "t" +
                      Utf(codec) + "s" + JavaClass("java.util.ArrayList", {"I size"}, true) +
                      BigEndian(files.size(), 4) + "w\4" + BigEndian(files.size(), 4);
  std::string file_class = JavaClass(
      "C$IndexedFileLogMeta",
      {"J fileCompressedSize", "J fileSize", "J startIndex", "L containerId", "L fileName"});
  for (const auto& [path, text] : files) {
    const std::string stored = codec == "gz" ? Compress("zlib", text) : text;
    // Later files refer back to the class, which is the eighth thing in the stream.
    index += "s" + std::exchange(file_class, "q" + BigEndian(0x7E0007, 4));
    index += BigEndian(stored.size(), 8) + BigEndian(text.size(), 8) + BigEndian(file.size(), 8);
    index += "t" + Utf(path.substr(0, path.find('/'))) + "t" + Utf(path.substr(path.find('/') + 1));
    file += stored;
  }
  index += "x";
  return file + index + BigEndian(index.size(), 4) + hash;
}

std::unique_ptr<Stream> StreamOver(std::string bytes, size_t step) {
  return std::make_unique<MemoryFile>(std::move(bytes), step);
}

std::string Unpacked::text() const {
  std::string all;
  for (const auto& file : files) all += file.second;
  return all;
}

std::string Unpacked::messages() const {
  std::string all;
  for (const Error& error : errors) {
    all += fmt::format("{}: {}: {}\n", error.what(), error.cause(), error.remedy());
  }
  return all;
}

Unpacked Unpack(std::string bytes, size_t step, size_t room) {
  Unpacker unpacker("in", StreamOver(std::move(bytes), step));
  Unpacked result;
  std::vector<char> buffer(room);
  while (true) {
    try {
      const std::optional<Member> member = unpacker.Next();
      if (!member) return result;
      std::string& text = result.files.emplace_back(member->name, "").second;
      while (const size_t count = member->bytes->Read(buffer.data(), room)) {
        text.append(buffer.data(), count);
      }
    } catch (const Error& error) {
      result.errors.push_back(error);
    }
  }
}

}  // namespace tezlens::test
