#include "planning.hpp"

#include "text/words.hpp"

namespace wirelap::detail {

std::vector<Size> chosen_sizes(const Settings& settings) {
  std::vector<std::string> ranges;
  for (const axes::SizeRange& range : settings.values(axes::sizes))
    ranges.push_back(range.stored().text());
  return parse_sizes(join(ranges));
}

std::string without_two_ranks(int ranks) {
  return ranks < 2 ? "needs two ranks, and the job has one; start it with -n 2" : "";
}

}  // namespace wirelap::detail
