#include <gtest/gtest.h>

#include <random>

#include "rules/model/settings.h"
#include "rules/shape.h"
#include "src/share/sharer.h"
#include "src/share/vocabulary.h"

namespace tezlens::share_test {
namespace {

Dag DagOf(const std::string& sql, const std::string& user = "") {
  return {.id = "dag_1700000000000_0001_1", .sql = sql, .user = user};
}

TEST(Share, OneNameHasOnePseudonymAndTwoNamesHaveTwo) {
  Sharer sharer;
  EXPECT_EQ(sharer.Shared(DagOf("", "ana")).user, "user_1");
  EXPECT_EQ(sharer.Shared(DagOf("", "bo")).user, "user_2");
  EXPECT_EQ(sharer.Shared(Query{.user = "ana"}).user, "user_1");
}

TEST(Share, APseudonymOwesNothingToTheName) {
  EXPECT_EQ(Sharer().Shared(DagOf("", "ana")).user, Sharer().Shared(DagOf("", "bo")).user);
}

TEST(Share, UnknownStaysUnknown) {
  const Dag shared = Sharer().Shared(Dag{.vertices = {{}}});
  EXPECT_EQ(shared.sql + shared.name + shared.user + shared.queue + shared.query_id, "");
  EXPECT_FALSE(shared.state || shared.diagnostics || shared.vertices[0].tasks);
  EXPECT_EQ(shared.vertices[0].name, "");
}

TEST(Share, QueriesOfOneShapeKeepOneShape) {
  Sharer sharer;
  const Dag monday = sharer.Shared(DagOf("select * from pay where day = 1"));
  const Dag tuesday = sharer.Shared(DagOf("select * from pay where day = 2"));
  const Dag other = sharer.Shared(DagOf("select * from staff"));

  EXPECT_EQ(monday.sql, "query_1");
  EXPECT_EQ(tuesday.sql, "query_1 /* variant 2 */");
  EXPECT_EQ(ShapeOf(monday), ShapeOf(tuesday));
  EXPECT_NE(ShapeOf(monday), ShapeOf(other));
}

TEST(Share, OnlyHivesOwnVertexNamesPassAndEdgesFollowTheOthers) {
  const Dag shared = Sharer().Shared(Dag{
      .vertices = {{.name = "Map 1"},
                   {.name = "Map 1 payroll"},
                   {.name = "Reducer 2", .upstream = {"Map 1", "Map 1 payroll"}}},
  });
  EXPECT_EQ(shared.vertices[1].name, "vertex_1");
  EXPECT_EQ(shared.vertices[2].upstream, (std::vector<std::string>{"Map 1", "vertex_1"}));
}

TEST(Share, APathKeepsOnlyAKnownScheme) {
  const Input input{.paths = {"s3a://key:secret@pay/a", "s3a://key:secret@pay/b", "acme://nn/a",
                              "/home/ana", "s3a://key:secret@pay/a"}};
  const Dag shared = Sharer().Shared(Dag{.vertices = {{.inputs = {input}}}});
  EXPECT_EQ(shared.vertices[0].inputs[0].paths,
            (std::vector<std::string>{"s3a://host_1/path_1", "s3a://host_1/path_2",
                                      "fs://host_2/path_3", "/path_4", "s3a://host_1/path_1"}));
}

TEST(Share, OnlyKnownSettingsWithPlainValuesPass) {
  const std::string min_size(kMinSizeKey);
  const Dag shared = Sharer().Shared(Dag{
      .stated_settings = {{min_size, "1024"}, {min_size, "${ana}"}, {"acme.account", "42"}},
  });
  ASSERT_EQ(shared.stated_settings.size(), 1);
  EXPECT_EQ(shared.stated_settings[0].value, "1024");
}

TEST(Share, IdsPassOnlyIfTheyAreNumbers) {
  Sharer sharer;
  EXPECT_EQ(sharer.Shared(DagOf("")).id, "dag_1700000000000_0001_1");
  EXPECT_EQ(sharer.Shared(Dag{.id = "dag_1_2_ana"}).id, "run_1");
  EXPECT_EQ(sharer.Shared(Dag{.id = "anon_1_2_3", .anonymous = true}).id, "run_2");
  EXPECT_EQ(sharer.Shared(Dag{.query_id = "ana_20240101000000_ab"}).query_id, "id_1");
}

TEST(Share, ConclusionsAreDrawnAfreshAndNeverCopied) {
  Vertex vertex{.name = "Map 1"};
  vertex.steps.push_back({.name = "slots", .formula = "payroll"});
  vertex.settings.push_back({.key = kWavesKey, .note = "payroll"});
  const Vertex shared = Sharer().Shared(Dag{.vertices = {vertex}}).vertices[0];
  for (const Step& step : shared.steps) EXPECT_NE(step.formula, "payroll");
  for (const Setting& setting : shared.settings) EXPECT_NE(setting.note, "payroll");
  EXPECT_FALSE(shared.gaps.empty());
}

TEST(ShareVocabulary, AnErrorKeepsItsWellKnownPhrases) {
  EXPECT_EQ(KnownFailures("ROOT_INPUT_INIT_FAILURE on node7: java.io.IOException: "
                          "com.acme.PayrollException: java.io.IOException: Permission denied: ana"),
            "ROOT_INPUT_INIT_FAILURE: IOException: Permission denied (other text withheld)");
  EXPECT_EQ(KnownFailures("com.acme.PayrollIOException"), "(text withheld)");
}

TEST(ShareVocabulary, VersionsAndStatesLoseWhatAVendorAdded) {
  EXPECT_EQ(KnownVersion("0.9.2-acme-1"), "0.9.2");
  EXPECT_EQ(KnownVersion("acme"), "");
  EXPECT_EQ(KnownState("KILLED"), "KILLED");
  EXPECT_EQ(KnownState("KILLED by ana"), "OTHER");
}

TEST(Share, NoMixOfKnownWordsCarriesANameAlong) {
  const std::vector<std::string> words = {
      "Map 1", "dag_1_2_3", "IOException", "FAILED", "0.9.2", "hdfs", "://", "/", " ", "\n", "_"};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text = "zq";
    for (int part = 0; part < 3; ++part) {
      text.insert(random() % 2 == 0 ? 0 : text.size(), words[random() % words.size()]);
    }
    const Fact<std::string> fact(text, {std::make_shared<const std::string>(text), 1});
    const Vertex vertex{.name = text,
                        .id = text,
                        .state = fact,
                        .diagnostics = fact,
                        .inputs = {{text, text, {text}}},
                        .pruning = {{.alias = text, .filter = text, .waited_for = {text}}},
                        .task_list = {{.state = text}}};
    const Dag dag = Sharer().Shared(Dag{.id = text,
                                        .application_id = text,
                                        .tez_version = text,
                                        .name = text,
                                        .vertices = {vertex}});

    const Vertex& shared = dag.vertices[0];
    const Input& input = shared.inputs[0];
    const Pruning& pruning = shared.pruning[0];
    for (const std::string& field :
         {dag.id, dag.application_id, dag.tez_version, dag.name, shared.name, shared.id,
          *shared.state, *shared.diagnostics, shared.state.at.Cite(), input.alias, input.table,
          input.paths[0], pruning.alias, pruning.filter, pruning.waited_for[0],
          std::string(shared.task_list[0].state)}) {
      ASSERT_EQ(field.find("zq"), std::string::npos) << text;
    }
  }
}

}  // namespace
}  // namespace tezlens::share_test
