#include <algorithm>
#include <wirelap/text/choices.hpp>

#include "base/words.hpp"

namespace wirelap {

// This must not allocate unless it throws, since kernels read their mode before each batch.
std::size_t detail::place_among(std::string_view choices, std::string_view word) {
  for (std::size_t place = 0; !choice_at(choices, place).empty(); ++place) {
    if (choice_at(choices, place) == word) return place;
  }
  throw unknown_word("value", word, split(choices, '|'));
}

std::string_view detail::choice_at(std::string_view choices, std::size_t place) {
  for (; place > 0 && !choices.empty(); --place)
    choices.remove_prefix(std::min(choices.find('|'), choices.size() - 1) + 1);
  return choices.substr(0, choices.find('|'));
}

}  // namespace wirelap
