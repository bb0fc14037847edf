#include "job/driver.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <wirelap/text/choices.hpp>

#include "base/words.hpp"
#include "job/distances.hpp"
#include "job/driver_library.hpp"
#include "job/host.hpp"

namespace wirelap {
namespace {

constexpr const char* kind_names = "host|cuda|rocm";

/// Lists the variables that are set and can hide GPUs, as in "; CUDA_VISIBLE_DEVICES is ''".
std::string variables_that_hide_devices() {
  std::string text;
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"}) {
    if (const auto value = environment(name)) text += fmt::format("; {} is '{}'", name, *value);
  }
  return text;
}

std::unique_ptr<Driver> load_driver(MemoryKind kind) {
  std::unique_ptr<Driver> driver = kind == MemoryKind::cuda ? load_cuda() : load_rocm();
  std::string cause;
  try {
    if (driver->count() > 0) return driver;
  } catch (const Error& error) {
    cause = fmt::format(" ({})", error.what());
  }
  throw Unsupported(fmt::format("the {} driver finds no device{}{}", name_of_kind(kind), cause,
                                variables_that_hide_devices()));
}

}  // namespace

std::string name_of_kind(MemoryKind kind) {
  return std::string(detail::choice_at(kind_names, static_cast<std::size_t>(kind)));
}

MemoryKinds MemoryKinds::parse(std::string_view text) {
  const std::vector<std::string> ends = split(lower_case(text), ':');
  if (ends.size() > 2)
    throw UsageError(fmt::format("'{}' has more than an origin's kind and a target's", text));
  const auto kind = [](const std::string& name) {
    return static_cast<MemoryKind>(detail::place_among(kind_names, name));
  };
  return {kind(ends.front()), kind(ends.back())};
}

Value MemoryKinds::stored() const {
  return name_of_kind(origin) + (target != origin ? ":" + name_of_kind(target) : "");
}

DriverLibrary::DriverLibrary(std::initializer_list<const char*> names) {
  // Prefer a library that MPI has already loaded, since two releases cannot share memory.
  for (const char* name : names) {
    if (handle_ == nullptr) handle_ = ::dlopen(name, RTLD_NOW | RTLD_NOLOAD);
  }
  std::string cause;
  for (const char* name : names) {
    if (handle_ == nullptr) handle_ = ::dlopen(name, RTLD_NOW);
    if (handle_ != nullptr) return;
    // `dlerror` starts with the bare name only if no such file was found. Other errors say more.
    if (const std::string own = ::dlerror(); cause.empty() || !own.starts_with(name)) cause = own;
  }
  throw Unsupported(
      fmt::format("cannot load the GPU's driver ({}); run on a host that has one, or add its "
                  "folder to LD_LIBRARY_PATH",
                  cause));
}

void* DriverLibrary::find(const char* function) const {
  if (void* found = ::dlsym(handle_, function)) return found;
  throw Error(fmt::format("the GPU's driver is too old to have {}", function));
}

Driver& Driver::of(MemoryKind kind) {
  // Never destroyed, since a program's own statics may hold device memory.
  static auto& loaded = *new std::map<MemoryKind, std::unique_ptr<Driver>>();
  std::unique_ptr<Driver>& driver = loaded[kind];
  if (!driver) driver = load_driver(kind);
  return *driver;
}

Driver& Driver::in_use(MemoryKind kind) {
  Driver& driver = of(kind);
  driver.make_current(driver.own);
  return driver;
}

std::vector<DeviceInfo> Driver::devices() {
  std::vector<DeviceInfo> all;
  for (int index = 0; index < count(); ++index) {
    const std::string pci = lower_case(pci_of(index));
    all.push_back({index, name_of(index), pci, numa_distance_to(pci, "")});
  }
  return all;
}

std::vector<DeviceInfo> visible_devices(MemoryKind kind) {
  try {
    return Driver::of(kind).devices();
  } catch (const Unsupported&) {
    return {};
  }
}

}  // namespace wirelap
