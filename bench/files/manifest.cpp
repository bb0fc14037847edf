#include <fmt/format.h>

#include "files/folders.hpp"
#include "files/json.hpp"
#include "files/read.hpp"

namespace wirelap {

std::optional<Manifest> read_manifest(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / Manifest::file_name;
  // Other programs have files of this name too.
  std::string text;
  try {
    if (std::error_code absent; !std::filesystem::is_regular_file(file, absent)) return {};
    text = read_file(file, std::uintmax_t{1} << 20);
  } catch (const UsageError&) {
    return {};
  }
  if (text.find(campaign_format) == std::string::npos) return {};
  try {
    const Json json = Json::parse(text);
    if (json.at("version") != 1)
      throw UsageError(file.string() + ": a newer wirelap wrote this campaign; use that one");
    Manifest manifest{json.at("name"), json.at("launches"), json.at("variants"), json.at("jobs")};
    if (manifest.launches <= most_launches) return manifest;
    throw UsageError(fmt::format("{}: over {} launches", file.string(), most_launches));
  } catch (const Json::exception& error) {
    throw UsageError(fmt::format("{}: damaged ({}); remove it, and run the campaign again",
                                 file.string(), error.what()));
  }
}

std::string write_json(const Manifest& manifest) {
  return dump({{"format", campaign_format},
               {"version", 1},
               {"name", manifest.name},
               {"launches", manifest.launches},
               {"variants", manifest.variants},
               {"jobs", manifest.jobs}},
              1) +
         "\n";
}

}  // namespace wirelap
