#pragma once

// An enumeration is spelt by a list of its names in order, as in "remote|local".

#include <string_view>

namespace wirelap::detail {

/// The index of `word` in `choices`, as 1 for "local" in "remote|local". Throws `UsageError`.
std::size_t place_among(std::string_view choices, std::string_view word);
std::string_view choice_at(std::string_view choices, std::size_t place);

}  // namespace wirelap::detail
