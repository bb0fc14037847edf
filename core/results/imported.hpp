#pragma once

// What marks results that were read from another program's log. docs/reference/logs.md explains
// each key.

#include <wirelap/results/results.hpp>

namespace wirelap::imported {

// Keys of `Context::run`.
inline constexpr const char* programs = "imported";
inline constexpr const char* files = "imported_from";

// Keys of a row's `resolved`.
inline constexpr const char* source = "source";
inline constexpr const char* method = "source_method";
inline constexpr const char* assumed = "assumed";

inline bool is(const Context& context) { return context.run.contains(programs); }
inline bool is(const Row& row) { return row.resolved.contains(method); }

}  // namespace wirelap::imported
