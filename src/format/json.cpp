#include "src/format/json.h"

#include <fmt/core.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>
#include <utf8.h>

#include <cmath>
#include <ostream>

#include "parsers/text.h"

namespace tezlens {

struct JsonWriter::State {
  using Buffer = rapidjson::StringBuffer;
  static constexpr size_t kIndent = 2;

  State(std::ostream& out, Layout layout) : out(out), layout(layout) {
    indented.SetIndent(' ', kIndent);
  }

  template <typename Action>
  void Write(const Action& action) {
    layout == kIndented ? action(indented) : action(compact);
    const bool complete = indented.IsComplete() || compact.IsComplete();
    if (complete) buffer.Put('\n');
    if (complete || buffer.GetSize() > (64 << 10)) {
      out.write(buffer.GetString(), static_cast<std::streamsize>(buffer.GetSize()));
      buffer.Clear();
    }
  }

  template <typename Real>
  void WriteReal(Real number) {
    const std::string text = std::isfinite(number) ? fmt::format("{}", number) : "null";
    Write([&](auto& writer) { writer.RawValue(text.data(), text.size(), rapidjson::kNumberType); });
  }

  std::ostream& out;
  Layout layout;
  size_t depth = 0;
  Buffer buffer;
  rapidjson::PrettyWriter<Buffer, rapidjson::UTF8<>, rapidjson::ASCII<>> indented{buffer};
  rapidjson::Writer<Buffer, rapidjson::UTF8<>, rapidjson::ASCII<>> compact{buffer};
};

JsonWriter::JsonWriter(std::ostream& out, Layout layout)
    : state_(std::make_unique<State>(out, layout)) {}

JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::BeginObject() {
  ++state_->depth;
  state_->Write([](auto& writer) { writer.StartObject(); });
  return *this;
}

JsonWriter& JsonWriter::EndObject() {
  --state_->depth;
  state_->Write([](auto& writer) { writer.EndObject(); });
  return *this;
}

JsonWriter& JsonWriter::BeginArray() {
  ++state_->depth;
  state_->Write([](auto& writer) { writer.StartArray(); });
  return *this;
}

JsonWriter& JsonWriter::EndArray() {
  --state_->depth;
  state_->Write([](auto& writer) { writer.EndArray(); });
  return *this;
}

JsonWriter& JsonWriter::Key(std::string_view key) { return Value(key); }

JsonWriter& JsonWriter::Embed(std::string_view document) {
  std::string text;
  while (!document.empty()) {
    if (!text.empty()) text.append("\n").append(state_->depth * State::kIndent, ' ');
    text += TakeLine(document);
  }
  state_->Write(
      [&](auto& writer) { writer.RawValue(text.data(), text.size(), rapidjson::kObjectType); });
  return *this;
}

JsonWriter& JsonWriter::Null() {
  state_->Write([](auto& writer) { writer.Null(); });
  return *this;
}

JsonWriter& JsonWriter::Value(std::string_view text) {
  const std::string valid = utf8::replace_invalid(text);
  state_->Write([&](auto& writer) { writer.String(valid.data(), valid.size()); });
  return *this;
}

JsonWriter& JsonWriter::Value(bool flag) {
  state_->Write([&](auto& writer) { writer.Bool(flag); });
  return *this;
}

JsonWriter& JsonWriter::Value(int64_t number) {
  state_->Write([&](auto& writer) { writer.Int64(number); });
  return *this;
}

JsonWriter& JsonWriter::Value(double number) {
  state_->WriteReal(number);
  return *this;
}

JsonWriter& JsonWriter::Value(float number) {
  state_->WriteReal(number);
  return *this;
}

}  // namespace tezlens
