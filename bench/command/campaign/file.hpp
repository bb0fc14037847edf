#pragma once

// A campaign, as its file states it. docs/reference/campaigns.md has the keys.

#include <span>
#include <vector>

#include "command/campaign/setup.hpp"
#include "verdicts/clauses.hpp"

namespace wirelap::cli {

struct Campaign {
  Manifest manifest;
  std::vector<Setup> setups{};  ///< Job by job, each with all its variants.
  std::vector<Clause> clauses{};
  Words warnings{};
  Words jobs_left_out{};
  std::string left_out{};  ///< A sentence on the jobs whose `when` does not hold, if there are any.
};

inline constexpr auto set_option = repeatable_option(
    "set", "NAME=VALUE", "Give one of a campaign file's variables another value; repeatable");
Variables variables_set(const Arguments& arguments);

/// Whether a TOML file has jobs, and not only clauses.
bool is_campaign(const TomlValue& root);

/// The values in `given` replace those of the file's variables. A job that has `results` is kept
/// whatever its `when`. Throws `UsageError`.
Campaign read_campaign(const TomlValue& root, const Variables& given, const Registry& registry,
                       std::span<const Launches> results = {});

}  // namespace wirelap::cli
