#pragma once

// A route tells what carried data of each size. Results hold it as text, such as
//
//   shared memory (sysv/memory, from 8256 bytes cma/memory)
//
// Where ranks differ, each route stands once, with " | " between them.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <wirelap/results/row.hpp>

namespace wirelap {

/// What carries the sizes from `from` up to those of the next stretch.
struct Stretch {
  std::uint64_t from = 0;
  std::string lanes;  ///< As in "A" or "A and B"; or "A or B" where it is not known which.
};

/// `medium` is the kind of transport, such as "TCP". Neighbours with equal lanes become one
/// stretch.
std::string route_text(const std::string& medium, std::span<const Stretch> stretches);

/// The lanes in `route` that carried a row's data, without the medium. Those of a collective cover
/// every size that its messages can have. Empty if `route` cannot be read.
std::string lanes_taken(const std::string& route, const CaseKey& key, const Fields& resolved);

/// Whether two results of `lanes_taken`, or two other names of paths, mean the same path. Nothing
/// if that is not known: one is empty, or leaves open which of its lanes it is.
std::optional<bool> is_same_path(const std::string& one, const std::string& other);

}  // namespace wirelap
