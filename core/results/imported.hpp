#pragma once

// Whether results were read from another program's log.

#include <wirelap/results/facts.hpp>
#include <wirelap/results/results.hpp>

namespace wirelap::imported {

inline bool is(const Context& context) { return facts::run::imported.is_in(context.run); }
inline bool is(const Row& row) { return facts::source_method.is_in(row.resolved); }

}  // namespace wirelap::imported
