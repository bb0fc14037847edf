#pragma once

// The words in which benchmarks, MPI libraries, launchers and schedulers report a failure.

#include <optional>

#include "files/damage.hpp"
#include "files/logs/table.hpp"

namespace wirelap::cli::logs {

/// `wirelap osu` starts a line with these words after a table that has wrong data, as OSU does.
inline constexpr const char* wrong_data_words = "DATA VALIDATION ERROR";
/// It starts a line with these after a table that lacks a case. OSU itself has no such line.
inline constexpr const char* incomplete_words = "INCOMPLETE RUN";

/// The damage that `line` reports, wherever it stands in a log. A mere warning reports none.
std::optional<Damage::Kind> damage_told_by(const Line& line);

}  // namespace wirelap::cli::logs
