#pragma once

#include <functional>
#include <wirelap/error.hpp>
#include <wirelap/job/job.hpp>

namespace wirelap {

/// Runs a step that may fail on some ranks only. If it throws on any, the lowest such rank's error
/// is thrown on all, so no rank waits for one that failed. Collective.
void together(Job& job, const std::function<void()>& step);

}  // namespace wirelap
