#include "src/remote/json_view.h"

#include <simdjson.h>

#include "parsers/text.h"

namespace tezlens {

struct JsonView::Node {
  std::shared_ptr<simdjson::dom::parser> document;
  simdjson::dom::element value;

  JsonView ViewOf(simdjson::dom::element other) const {
    JsonView view;
    if (!other.is_null()) view.node_ = std::make_shared<Node>(Node{document, other});
    return view;
  }
};

JsonView JsonView::Parse(const std::string& text) {
  Node root{std::make_shared<simdjson::dom::parser>()};
  if (root.document->parse(text).get(root.value) != simdjson::SUCCESS) return {};
  return root.ViewOf(root.value);
}

JsonView JsonView::operator[](std::string_view key) const {
  simdjson::dom::element member;
  if (!node_ || node_->value.at_key(key).get(member) != simdjson::SUCCESS) return {};
  return node_->ViewOf(member);
}

std::string JsonView::text() const {
  std::string_view text;
  return node_ && node_->value.get(text) == simdjson::SUCCESS ? std::string(text) : "";
}

std::optional<int64_t> JsonView::number() const {
  int64_t number = 0;
  if (node_ && node_->value.get(number) == simdjson::SUCCESS) return number;
  const std::string digits = text();
  std::string_view rest = digits;
  const std::optional<int64_t> parsed = TakeInteger(rest);
  return rest.empty() ? parsed : std::nullopt;
}

std::vector<JsonView> JsonView::items() const {
  if (node_ && node_->value.is_object()) return {*this};
  std::vector<JsonView> items;
  simdjson::dom::array array;
  if (!node_ || node_->value.get(array) != simdjson::SUCCESS) return items;
  for (const simdjson::dom::element item : array) items.push_back(node_->ViewOf(item));
  return items;
}

std::vector<std::pair<std::string, JsonView>> JsonView::members() const {
  std::vector<std::pair<std::string, JsonView>> members;
  simdjson::dom::object object;
  if (!node_ || node_->value.get(object) != simdjson::SUCCESS) return members;
  for (const auto field : object) members.emplace_back(field.key, node_->ViewOf(field.value));
  return members;
}

std::string JsonView::json() const { return node_ ? simdjson::minify(node_->value) : "null"; }

}  // namespace tezlens
