#pragma once

#include <functional>
#include <wirelap/job/job.hpp>

namespace wirelap {

/// Runs work that may be long and completes no operation, such as writing the results. It counts
/// as progress, so neither this rank nor those that wait for it time out.
void work_locally(Job& job, const std::function<void()>& work);

}  // namespace wirelap
