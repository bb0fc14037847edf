#pragma once

#include <wirelap/error.hpp>
#include <wirelap/suites/tests/overlap/axes.hpp>

namespace wirelap::axes {

enum class StepShape : unsigned char { halo, halo_corners, sweep, incast };

inline constexpr Axis<StepShape> shape{
    .name = "shape",
    .placeholder = "halo|halo-corners|sweep|incast",
    .help = "A step's traffic: faces; also edges and corners; a wavefront; or all to one",
    .default_text = "halo"};

inline constexpr Axis<std::uint64_t> allreduce{
    .name = "allreduce",
    .placeholder = "BYTES",
    .help = "An allreduce after each step (default: none)",
    .parse = [](std::string_view text) {
      const std::uint64_t bytes = parse_size(text);
      if (bytes == 0 || bytes > 1 << 30) throw UsageError("give 1 byte to 1G");
      return bytes;
    }};

}  // namespace wirelap::axes
