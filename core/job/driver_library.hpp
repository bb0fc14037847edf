#pragma once

#include <initializer_list>
#include <memory>

#include "job/driver.hpp"

namespace wirelap {

/// A vendor's shared library. It stays loaded, since MPI and libfabric use it too.
class DriverLibrary {
 public:
  /// Opens the first of `names` that loads. Throws `Unsupported` if none does.
  DriverLibrary(std::initializer_list<const char*> names);

  /// Calls `function` by name. Each argument must have exactly the type of its parameter.
  template <class Result = int, class... Arguments>
  Result call(const char* function, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(find(function))(arguments...);
  }

 private:
  /// Throws `Error` if the library lacks `function`.
  void* find(const char* function) const;

  void* handle_ = nullptr;
};

std::unique_ptr<Driver> load_cuda();
std::unique_ptr<Driver> load_rocm();

}  // namespace wirelap
