#pragma once

#include <optional>
#include <string>
#include <vector>
#include <wirelap/job/job.hpp>

namespace wirelap {

/// The calling thread's place.
Place this_place();

/// One logical processor of each core that this process may use.
std::vector<int> usable_cores();

/// Binds the calling thread, and the threads that it starts later. Throws `UsageError`.
void bind_to_cpu(int cpu);

bool is_ignored(int signal);

std::optional<std::string> environment(const char* name);
std::optional<int> environment_number(const char* name);

}  // namespace wirelap
