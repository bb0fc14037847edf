#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <wirelap/results/warning.hpp>

namespace wirelap {
namespace {

struct WarningOpening {
  WarningCode code;
  std::string_view words;
};

/// `stored_warning` recognises the warnings of saved results by these words, so never change them.
constexpr std::array warning_openings{
    WarningOpening{WarningCode::missed_precision, "missed the wanted precision"},
    WarningOpening{WarningCode::unsteady_row, "unsteady: this row's passes"},
    WarningOpening{WarningCode::shared_buffers, "shared flatters caches"},
    WarningOpening{WarningCode::may_send_nothing, "need not communicate"},
    WarningOpening{WarningCode::work_missed, "the work came out far from"}};

}  // namespace

Warning make_warning(WarningCode code, std::string_view rest, std::string_view subject) {
  std::string text = subject.empty() ? "" : fmt::format("{} ", subject);
  for (const WarningOpening& opening : warning_openings) {
    if (opening.code == code) text += fmt::format("{} ", opening.words);
  }
  return {text.append(rest), code};
}

Warning stored_warning(std::string text) {
  const std::string_view after_subject = std::string_view(text).substr(text.find(' ') + 1);
  for (const auto& [code, words] : warning_openings) {
    if (text.starts_with(words) || after_subject.starts_with(words)) return {std::move(text), code};
  }
  return {std::move(text), WarningCode::other};
}

void add_once(std::vector<Warning>& warnings, const Warning& warning) {
  if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
}

}  // namespace wirelap
