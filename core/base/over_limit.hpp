#pragma once

#include <wirelap/error.hpp>

namespace wirelap {

/// An input is larger than the manual allows. Unlike another fault in a job's arguments, this ends
/// a whole campaign.
struct OverLimit : UsageError {
  using UsageError::UsageError;
};

}  // namespace wirelap
