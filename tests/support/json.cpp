#include "tests/support/json.h"

#include <simdjson.h>

namespace tezlens::test {

struct Json::Node {
  std::shared_ptr<simdjson::dom::parser> owner;
  simdjson::dom::element element;
};

Json::Json(Node node) : node_(std::make_shared<Node>(std::move(node))) {}

Json Json::Parse(const std::string& text) {
  auto parser = std::make_shared<simdjson::dom::parser>();
  return Json(Node{parser, parser->parse(text).value()});
}

Json Json::operator[](std::string_view key) const {
  if (!has(key)) throw std::out_of_range("no key " + std::string(key) + " in " + dump());
  return Json(Node{node_->owner, node_->element[key].value()});
}

bool Json::has(std::string_view key) const { return node_->element[key].error() == 0; }

std::vector<Json> Json::items() const {
  std::vector<Json> result;
  const simdjson::dom::array array = node_->element;
  for (const simdjson::dom::element item : array) result.push_back(Json(Node{node_->owner, item}));
  return result;
}

std::vector<std::string> Json::keys() const {
  std::vector<std::string> result;
  const simdjson::dom::object object = node_->element;
  for (const auto member : object) result.emplace_back(member.key);
  return result;
}

int64_t Json::integer() const { return node_->element.get_int64().value(); }

double Json::number() const { return node_->element.get_double().value(); }

std::string Json::text() const { return std::string(node_->element.get_string().value()); }

std::string Json::dump() const { return simdjson::minify(node_->element); }

}  // namespace tezlens::test
