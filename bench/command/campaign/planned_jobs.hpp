#pragma once

// Where clauses come with their jobs, the results must be those jobs'.

#include "command/campaign/file.hpp"
#include "files/subjects.hpp"

namespace wirelap::cli {

/// Gives each subject damage for each job of the campaign file `root` whose cases it lacks. The
/// variables are those that its launches say they ran with, unless `given` has them.
void hold_to_jobs(const TomlValue& root, const Variables& given, const Registry& registry,
                  std::span<Subject> subjects);

}  // namespace wirelap::cli
