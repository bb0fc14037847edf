#pragma once

// The first release's form of an option, which travels as text. New code declares an `Axis`.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#include <wirelap/error.hpp>

namespace wirelap {

/// A command-line option that a test declares.
struct Option {
  std::string name;   ///< Without the dashes.
  std::string value;  ///< Its placeholder in the help; empty for a flag.
  std::string help;
};

/// The options that were given, as text.
class Options {
 public:
  using Given = std::map<std::string, std::string, std::less<>>;

  Options() = default;
  explicit Options(Given given) : given_(std::move(given)) {}

  [[nodiscard]] const Given& given() const { return given_; }
  [[nodiscard]] bool has(std::string_view name) const { return given_.contains(name); }

  /// `parse` applied to the option's text, or to `otherwise`. An error gains the option's name.
  template <class Parse>
  auto get(std::string_view name, std::string_view otherwise, Parse parse) const {
    const auto found = given_.find(name);
    try {
      return parse(found == given_.end() ? otherwise : std::string_view(found->second));
    } catch (const UsageError& error) {
      throw UsageError("--" + std::string(name) + ": " + error.what());
    }
  }

  template <class Parse>
  auto get_if_given(std::string_view name, Parse parse) const {
    return has(name) ? std::optional(get(name, "", parse)) : std::nullopt;
  }

  /// One of `known`, whose first is the default.
  [[nodiscard]] std::string choice(std::string_view name,
                                   const std::vector<std::string>& known) const;
  /// Any of `known`, separated by commas.
  [[nodiscard]] std::vector<std::string> choices(std::string_view name, std::string_view otherwise,
                                                 const std::vector<std::string>& known) const;

 private:
  Given given_;
};

/// `--time`, `--precision`, `--iterations`, `--samples` and `--warmup`, for a test to declare.
std::vector<Option> sampling_options();

class Registry;
class Settings;
namespace detail {
/// For a `PlanRequest` that a program has made itself, from text.
Settings settings_from(const Registry& registry, const std::string& test, const Options& options);
}  // namespace detail

}  // namespace wirelap
