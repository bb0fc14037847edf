#include <fmt/format.h>

#include "files/folders.hpp"
#include "files/json.hpp"
#include "files/json_input.hpp"
#include "files/read.hpp"

namespace wirelap {
namespace {

/// Returns nothing for a manifest of another version.
std::optional<Manifest> parse_manifest(const std::string& text) {
  const simdjson::dom::document document = parse_json(text, Manifest::file_name);
  const JsonValue root(document, Manifest::file_name);
  if (root.at("version").scalar().number() != 1) return {};
  const auto texts = [&](const char* key) {
    std::vector<std::string> all;
    root.at(key).each_item([&](const JsonValue& item) { all.push_back(item.text()); });
    return all;
  };
  return Manifest{root.at("name").text(), root.at("launches").count(INT64_MAX), texts("variants"),
                  texts("jobs")};
}

}  // namespace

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
  std::optional<Manifest> manifest;
  try {
    manifest = parse_manifest(text);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: damaged ({}); remove it, and run the campaign again",
                                 file.string(), error.what()));
  }
  if (!manifest)
    throw UsageError(file.string() + ": a newer wirelap wrote this campaign; use that one");
  if (manifest->launches > most_launches)
    throw UsageError(fmt::format("{}: over {} launches", file.string(), most_launches));
  return manifest;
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
