#pragma once

#include <string>
#include <wirelap/job/job.hpp>

namespace wirelap {

/// Throws a `UsageError` on all ranks unless they have the same `own`.
void require_same(Job& job, const std::string& own, const char* what,
                  const char* remedy = "give every rank the same arguments");

}  // namespace wirelap
