#pragma once

#include <iosfwd>
#include <string>

#include "rules/simulation/forecast.h"

namespace tezlens {

class JsonWriter;

/// "5 min 40 s → 3 min 14 s (2 min 58 s to 3 min 32 s)".
std::string TimeChange(int64_t now_ms, const Estimate& ms);
/// "14,020 GiB-seconds → 13,300 GiB-seconds". Empty if unknown.
std::string MemoryChange(const Dag& dag, const simulation::Forecast& forecast);

void PrintForecast(std::ostream& out, const Dag& dag, const simulation::Forecast& forecast);

/// The members that whatif and tune give each of their `dags`, into an open object.
void WriteForecast(JsonWriter& json, const Dag& dag, const simulation::Forecast& forecast);
/// `key`, `key_low` and `key_high`.
void WriteEstimate(JsonWriter& json, const std::string& key, const std::optional<Estimate>& value,
                   bool range_only = false);
void WriteSettings(JsonWriter& json, std::string_view key, const SettingValues& values);

/// What SQL-standard authorization would say to these. Empty if it allows them.
std::string WhitelistNote(const SettingValues& set);

}  // namespace tezlens
