#pragma once

#include <span>
#include <string>
#include <wirelap/plan/backend_family.hpp>

#include "command/campaign/setup.hpp"

namespace wirelap::cli {

/// What must be the same for all launches of a setup: its command, its program's content, and the
/// variables that it sets or inherits. Of a secret, this holds only a digest.
class Conditions {
 public:
  /// The conditions of a launch that would start now.
  Conditions(const Setup& setup, std::span<const BackendFamily> families);
  /// Reads what `text` gave.
  explicit Conditions(std::string_view text);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string digest() const;
  /// A phrase for each difference from `earlier`.
  [[nodiscard]] Words changes_since(const Conditions& earlier) const;

 private:
  Variables parts_;
};

/// `changes_since` for a launch whose release noted only the tuning variables that it inherited, in
/// the command that started its campaign.
Words changes_since_command(const std::string& campaign_command, const Setup& setup,
                            std::span<const BackendFamily> families);

}  // namespace wirelap::cli
