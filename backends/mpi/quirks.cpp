#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <string>
#include <wirelap/mpi/quirks.hpp>

#include "base/words.hpp"
#include "components.hpp"

namespace wirelap::mpi::detail {

Library parse_library(std::string_view text) {
  Library library{text};
  text.remove_prefix(std::min(text.size(), text.find_first_of("0123456789")));
  std::istringstream numbers{std::string(text)};
  for (int& number : library.version) (numbers >> number).ignore();
  return library;
}

const Library& loaded_library() {
  static const std::string version = library_version();
  static const Library library = parse_library(version);
  return library;
}

std::vector<std::string> launcher_words(const Library& library, const std::string& launcher,
                                        int ranks) {
  std::error_code absent;
  // mpiexec and mpirun are links to mpiexec.hydra.
  const bool is_hydra = std::filesystem::canonical(launcher, absent).extension() == ".hydra";
  std::vector<std::string> words{launcher, "-n", std::to_string(ranks)};
  for (const QuirkRow& row : quirk_table) {
    const bool needed = row.quirk == Quirk::needs_launcher_flags ||
                        (row.quirk == Quirk::needs_launcher_flags_as_root && ::geteuid() == 0) ||
                        (row.quirk == Quirk::needs_launcher_flags_under_hydra && is_hydra);
    if (!needed || !row.applies_to(library)) continue;
    const auto flags = split(fmt::format(fmt::runtime(row.launcher_flags), ranks), ' ');
    words.insert(words.end(), flags.begin(), flags.end());
  }
  return words;
}

}  // namespace wirelap::mpi::detail
