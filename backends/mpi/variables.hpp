#pragma once

// The library's control variables, through MPI's tool interface MPI_T.

#include <mpi.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace wirelap::mpi {

class Variable {
 public:
  /// Starts MPI_T, which is never finalised. It works before MPI_Init too.
  static void start();
  /// Null if the library has no such variable.
  static const Variable* find(const std::string& name);
  /// The value of an integer or a flag, or `otherwise` if the library has no such variable.
  static int value_of(const std::string& name, int otherwise);

  [[nodiscard]] int value() const;
  [[nodiscard]] std::string text() const;
  void set(int value) const;
  /// `set`, for a value that the variable has had, and so cannot refuse.
  void restore(int value) const noexcept { MPI_T_cvar_write(handle_, &value); }

  std::string description;
  bool is_writable = false;
  std::vector<std::pair<int, std::string>> named_values;

 private:
  MPI_T_cvar_handle handle_{};
  int count_ = 0;
};

using VariableValues = std::vector<std::pair<std::string, int>>;

/// Sets the variables, until the result is destroyed.
std::shared_ptr<void> hold_values(const VariableValues& values);

/// The libraries' name for an operation, in lower case: "reduce_scatter_block" for reduce-scatter.
std::string library_name_of(const std::string& op);

}  // namespace wirelap::mpi
