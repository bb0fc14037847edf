#include <wirelap/results/results.hpp>

#include "base/grouped.hpp"

namespace wirelap {

std::size_t Context::hosts() const {
  return grouped(ranks, [](const Place& place) { return place.host; }).size();
}

}  // namespace wirelap
