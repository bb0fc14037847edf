#pragma once

#include <string>
#include <wirelap/job/job.hpp>

namespace wirelap {

/// Throws `UsageError` on all ranks unless all pass the same `own`, which `what` names. Collective.
void require_same(Job& job, const std::string& own, const char* what,
                  const char* remedy = "give every rank the same arguments");

}  // namespace wirelap
