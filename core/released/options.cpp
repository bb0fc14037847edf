#include <algorithm>
#include <wirelap/measure/options.hpp>

#include "text/words.hpp"

namespace wirelap {
namespace {

std::string known_word(std::string_view word, const std::vector<std::string>& known) {
  if (std::ranges::find(known, word) == known.end()) throw unknown_word("value", word, known);
  return std::string(word);
}

}  // namespace

std::string Options::choice(std::string_view name, const std::vector<std::string>& known) const {
  return get(name, known.front(), [&](std::string_view word) { return known_word(word, known); });
}

std::vector<std::string> Options::choices(std::string_view name, std::string_view otherwise,
                                          const std::vector<std::string>& known) const {
  return get(name, otherwise, [&](std::string_view text) {
    std::vector<std::string> chosen;
    for (const std::string& word : split(text, ',')) add_once(chosen, known_word(word, known));
    return chosen;
  });
}

}  // namespace wirelap
