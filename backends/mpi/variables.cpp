#include "variables.hpp"

#include <fmt/format.h>

#include <array>
#include <climits>
#include <map>
#include <wirelap/error.hpp>

#include "components.hpp"
#include "startup.hpp"

namespace wirelap::mpi {
namespace {

/// MPI_T's codes are none that MPI_Error_string knows.
void check_tool(int code, const char* call) {
  if (code != MPI_SUCCESS) throw Error(fmt::format("{} failed with code {}", call, code));
}

std::vector<std::pair<int, std::string>> items_of(MPI_T_enum values) {
  int count = 0;
  int length = 0;
  if (values != MPI_T_ENUM_NULL)
    check_tool(MPI_T_enum_get_info(values, &count, nullptr, &length), "MPI_T_enum_get_info");
  std::vector<std::pair<int, std::string>> items;
  for (int index = 0; index < count; ++index) {
    std::array<char, 256> name{};
    int value = 0;
    length = name.size();
    check_tool(MPI_T_enum_get_item(values, index, &value, name.data(), &length),
               "MPI_T_enum_get_item");
    items.emplace_back(value, name.data());
  }
  return items;
}

}  // namespace

void Variable::start() {
  int level = MPI_THREAD_SINGLE;
  if (is_initialized()) {
    // Open MPI would lower the program's thread level to the one given here. It also loads all its
    // plug-ins again, so those that it had selected are noted first.
    MPI_Query_thread(&level);
    selected_transport();
  }
  check_tool(MPI_T_init_thread(level, &level), "MPI_T_init_thread");
}

// MPI_Init may drop variables, so nothing is kept from before it.
const Variable* Variable::find(const std::string& name) {
  static std::map<std::pair<bool, std::string>, Variable> known;
  const std::pair key(is_initialized(), name);
  if (known.contains(key)) return &known.at(key);
  int index = 0;
  if (MPI_T_cvar_get_index(name.c_str(), &index) != MPI_SUCCESS) return nullptr;
  std::array<char, 8192> text{};
  int no_name = 0;
  int length = text.size();
  int verbosity = 0;
  int binding = 0;
  int scope = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_T_enum values = MPI_T_ENUM_NULL;
  if (MPI_T_cvar_get_info(index, nullptr, &no_name, &verbosity, &type, &values, text.data(),
                          &length, &binding, &scope) != MPI_SUCCESS)
    return nullptr;
  Variable found;
  found.description = text.data();
  found.is_writable = scope != MPI_T_SCOPE_CONSTANT && scope != MPI_T_SCOPE_READONLY;
  found.named_values = items_of(values);
  check_tool(MPI_T_cvar_handle_alloc(index, nullptr, &found.handle_, &found.count_),
             "MPI_T_cvar_handle_alloc");
  return &known.emplace(key, std::move(found)).first->second;
}

int Variable::value_of(const std::string& name, int otherwise) {
  const Variable* found = find(name);
  return found != nullptr ? found->value() : otherwise;
}

int Variable::value() const {
  int own = 0;  // A flag fills only a part of it.
  check_tool(MPI_T_cvar_read(handle_, &own), "MPI_T_cvar_read");
  return own;
}

std::string Variable::text() const {
  std::vector<char> own(static_cast<std::size_t>(count_) + PATH_MAX);
  check_tool(MPI_T_cvar_read(handle_, own.data()), "MPI_T_cvar_read");
  return own.data();
}

void Variable::set(int value) const {
  check_tool(MPI_T_cvar_write(handle_, &value), "MPI_T_cvar_write");
}

std::shared_ptr<void> hold_values(const VariableValues& values) {
  struct Held {
    Held() = default;
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held() {
      for (const auto& [variable, value] : before) variable->restore(value);
    }
    std::vector<std::pair<const Variable*, int>> before;
  };
  const auto held = std::make_shared<Held>();
  for (const auto& [name, value] : values) {
    const Variable* variable = Variable::find(name);
    if (variable == nullptr) throw Error("this MPI has no variable " + name);
    held->before.emplace_back(variable, variable->value());
    variable->set(value);
  }
  return held;
}

std::string library_name_of(const std::string& op) {
  if (op == "reduce-scatter") return "reduce_scatter_block";
  return op == "reduce-scatterv" ? "reduce_scatter" : op;
}

}  // namespace wirelap::mpi
