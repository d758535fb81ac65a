// What Tez's split generator and its grouper log. None of it names the vertex.

#include "parsers/log/message.h"

namespace tezlens {
namespace {

const RegisterMessages kTezGrouperMessages({
    {.kind = EventKind::kTezRequest,
     .literal = " asking for ",
     .lead = "Input ",
     .regex = R"(Input (?P<input>.+?) asking for (?P<estimate>-?\d+) tasks\.[^H]*Headroom: )"
              R"((?P<headroom_mb>-?\d+)[^T]*Task Resource: (?P<memory_mb>\d+)\.? waves: )"
              R"((?P<waves>\d+(?:\.\d+)?(?:E-?\d+)?)(?:[.,] groupingEnabled: )"
              R"((?P<enabled>true|false))?)",
     .samples =
         {{"Input e asking for 9 tasks. Headroom: 6144 Task Resource: 1024 waves: 1.5",
           {{"estimate", "9"}, {"headroom_mb", "6144"}, {"memory_mb", "1024"}, {"waves", "1.5"}}},
          {"Input e asking for 10 tasks. Headroom: 6144. Task Resource: 1024. waves: 1.7. "
           "groupingEnabled: false. SortSplitsEnabled: true",
           {{"waves", "1.7"}, {"enabled", "0"}}}}},
    {.kind = EventKind::kGroupingStarted,
     .literal = "Grouping splits in Tez",
     .regex = R"(Grouping splits in Tez)",
     .samples = {{"Grouping splits in Tez", {}}}},
    {.kind = EventKind::kSplitCount,
     .literal = "Desired numSplits",
     .regex = R"(Desired numSplits overridden by config to: (?P<desired>\d+))",
     .samples = {{"Desired numSplits overridden by config to: 5", {{"desired", "5"}}}}},
    {.kind = EventKind::kTooSmall,
     .literal = "Desired splits: ",
     .regex = R"(Desired splits: (?P<requested>-?\d+) too small\. Desired splitLength: )"
              R"((?P<length>\d+) Max splitLength: (?P<max_size>\d+) New desired splits: )"
              R"((?P<desired>-?\d+) Total length: (?P<total_length>\d+) Original splits: )"
              R"((?P<splits>\d+))",
     .samples = {{"Desired splits: 2 too small.  Desired splitLength: 500 Max splitLength: 100 New "
                  "desired splits: 11 Total length: 1000 Original splits: 20",
                  {{"requested", "2"},
                   {"length", "500"},
                   {"max_size", "100"},
                   {"desired", "11"},
                   {"total_length", "1000"},
                   {"splits", "20"}}}}},

    // From Tez 0.8.4 to 0.10.4 the first number is the final count, not the request.
    {.kind = EventKind::kTooLarge,
     .literal = "Desired splits: ",
     .regex = R"(Desired splits: (?P<requested>-?\d+) too large\. Desired splitLength: )"
              R"((?P<length>\d+) Min splitLength: (?P<min_size>\d+) New desired splits: )"
              R"((?P<proposed>-?\d+)(?: Final desired splits: (?P<desired>-?\d+) All splits )"
              R"(have localhost: (?P<localhost>true|false))? Total length: )"
              R"((?P<total_length>\d+) Original splits: (?P<splits>\d+))",
     .samples = {{"Desired splits: 50 too large.  Desired splitLength: 20 Min splitLength: 400 New "
                  "desired splits: 3 Total length: 1000 Original splits: 20",
                  {{"requested", "50"}, {"min_size", "400"}, {"proposed", "3"}}},
                 {"Desired splits: 50 too large.  Desired splitLength: 20 Min splitLength: 400 New "
                  "desired splits: 3 Final desired splits: 50 All splits have localhost: true "
                  "Total length: 1000 Original splits: 20",
                  {{"desired", "50"}, {"localhost", "1"}}}}},
    {.kind = EventKind::kMinSizeIgnored,
     .literal = "Ignore tez.grouping",
     .regex = R"(Ignore tez\.grouping\.min-size)",
     .samples =
         {{"Ignore tez.grouping.min-size configuration cause all splits seem to be on localhost.",
           {}}}},
    {.kind = EventKind::kOutOfBounds,
     .literal = " exceeds min/max bounds",
     .lead = "Desired splitLength ",
     .regex = R"(Desired splitLength (?P<length>\d+) exceeds min/max bounds\. Min splitLength: )"
              R"((?P<min_size>\d+) Max splitLength: (?P<max_size>\d+) Desired splits: )"
              R"((?P<requested>-?\d+) New Desired splits: (?P<desired>-?\d+) Total length: )"
              R"((?P<total_length>\d+) Original splits: (?P<splits>\d+))",
     .samples =
         {{"Desired splitLength 20 exceeds min/max bounds.  Min splitLength: 400 Max splitLength: "
           "900 Desired splits: 50 New Desired splits: 3 Total length: 1000 Original splits: 20",
           {{"length", "20"},
            {"min_size", "400"},
            {"max_size", "900"},
            {"requested", "50"},
            {"desired", "3"}}}}},
    {.kind = EventKind::kUnreached,
     .literal = "Using original number",
     .regex = R"(Using original number of splits: (?P<splits>\d+) desired splits: )"
              R"((?P<desired>-?\d+))",
     .samples = {{"Using original number of splits: 4 desired splits: 6",
                  {{"splits", "4"}, {"desired", "6"}}}}},
    {.kind = EventKind::kPacking,
     .literal = "Desired numSplits",
     .regex = R"(Desired numSplits: (?P<desired>-?\d+) lengthPerGroup: (?P<length>\d+)(?: )"
              R"(numLocations: (?P<locations>\d+))?(?: numSplitsPerLocation: )"
              R"((?P<per_location>\d+))?(?: numSplitsInGroup: (?P<in_group>\d+))? totalLength: )"
              R"((?P<total_length>\d+)(?: numOriginalSplits: (?P<splits>\d+))?(?: ?\. Grouping )"
              R"(by length: (?P<by_length>true|false) count: (?P<by_count>true|false))?(?: )"
              R"(nodeLocalOnly: (?P<node_local>true|false))?)",
     .samples = {{"Desired numSplits: 4 lengthPerGroup: 250 numLocations: 2 numSplitsPerLocation: "
                  "10 numSplitsInGroup: 5 totalLength: 1000 numOriginalSplits: 20 . Grouping by "
                  "length: true count: false nodeLocalOnly: false",
                  {{"desired", "4"},
                   {"length", "250"},
                   {"locations", "2"},
                   {"per_location", "10"},
                   {"in_group", "5"},
                   {"total_length", "1000"},
                   {"splits", "20"},
                   {"by_length", "1"},
                   {"by_count", "0"},
                   {"node_local", "0"}}},
                 {"Desired numSplits: 4 lengthPerGroup: 250 totalLength: 1000",
                  {{"total_length", "1000"}}}}},
    {.kind = EventKind::kRackPhase,
     .literal = "Doing rack local",
     .regex = R"(Doing rack local after iteration: \d+ splitsProcessed: (?P<splits>\d+) )"
              R"(numFullGroupsInRound: \d+ totalGroups: (?P<groups>\d+)(?: lengthPerGroup: )"
              R"((?P<length>\d+))?)",
     .samples = {{"Doing rack local after iteration: 3 splitsProcessed: 18 numFullGroupsInRound: 0 "
                  "totalGroups: 4 lengthPerGroup: 187 numSplitsInGroup: 3",
                  {{"splits", "18"}, {"groups", "4"}, {"length", "187"}}}}},
    {.kind = EventKind::kSmallPhase,
     .literal = "Allowing small groups after",
     .regex = R"(Allowing small groups after iteration: \d+ splitsProcessed: (?P<splits>\d+) )"
              R"(numFullGroupsInRound: \d+ totalGroups: (?P<groups>\d+))",
     .samples = {{"Allowing small groups after iteration: 4 splitsProcessed: 19 "
                  "numFullGroupsInRound: 0 totalGroups: 4",
                  {{"splits", "19"}, {"groups", "4"}}}}},
    {.kind = EventKind::kPacked,
     .literal = "Number of splits desired",
     .regex = R"(Number of splits desired: (?P<desired>-?\d+) created: (?P<groups>\d+)(?: )"
              R"(splitsProcessed: (?P<splits>\d+))?)",
     .samples = {{"Number of splits desired: 4 created: 5 splitsProcessed: 20",
                  {{"desired", "4"}, {"groups", "5"}, {"splits", "20"}}}}},
});

}  // namespace
}  // namespace tezlens
