#pragma once

#include <nlohmann/json.hpp>
#include <wirelap/results/results.hpp>

#include "files/damage.hpp"

namespace wirelap {

using Json = nlohmann::ordered_json;

inline constexpr const char* results_format = "wirelap-results";
inline constexpr const char* comparison_format = "wirelap-comparison";
inline constexpr const char* acceptance_format = "wirelap-acceptance";
inline constexpr const char* trend_format = "wirelap-trend";
inline constexpr const char* campaign_format = "wirelap-campaign";
inline constexpr int results_version = 1;

Json to_json(const CaseKey& key);
Json to_json(const Context& context);
Json to_json(std::span<const Damage> damage);
Json to_json(const std::optional<double>& value);
Json to_json(const std::optional<Interval>& interval);

/// Bytes that are not UTF-8, as a label or a host name may hold, are replaced.
std::string dump(const Json& json, int indent = -1);

}  // namespace wirelap
