// MPI_Init and MPI_Finalize, and what can keep a program from being recorded.

#include <link.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "record/intercept.hpp"
#include "record/settings.hpp"

namespace wirelap::record {
namespace {

constinit Function init{"MPI_Init", OTF2_REGION_ROLE_FUNCTION};
constinit Function finalize{"MPI_Finalize", OTF2_REGION_ROLE_FUNCTION};

constinit bool has_begun = false;
constinit bool has_ended = false;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The files of the MPI libraries in this process. The recorder's own is one of them.
std::vector<std::string> loaded_libraries() {
  std::vector<std::string> files;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &files);
  std::erase_if(files, [](const std::string& file) {
    void* const object = file.empty() ? nullptr : dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    Dl_info owner{};
    // Fortran's libraries define no name of this case, and a profiling tool has no reason to.
    const bool defines_it = object != nullptr &&
                            dladdr(dlsym(object, "PMPI_Get_library_version"), &owner) != 0 &&
                            file == owner.dli_fname;
    if (object != nullptr) dlclose(object);
    return !defines_it;
  });
  return files;
}

/// Another MPI has other handles and constants, so not even passing its calls on is safe.
void refuse_another_mpi() {
  const std::vector<std::string> files = loaded_libraries();
  if (files.size() < 2) return;
  std::fprintf(
      stderr,
      "wirelap: '%s' uses another MPI than this wirelap, so the process has both %s and %s; "
      "build wirelap with the program's MPI\n",
      program_invocation_short_name, files[0].c_str(), files[1].c_str());
  std::fflush(nullptr);
  ::_exit(static_cast<int>(ExitCode::usage));
}

/// MPI_Finalize first deletes the attributes of MPI_COMM_SELF, the oldest last, and their callbacks
/// may communicate. So the recording ends in the callback of an attribute that is older than any.
int end_recording(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*user*/) {
  const WithinCall within;
  has_ended = true;
  recorder->record(finalize, recorder->now(), [] {});
  recorder->finish();
  return MPI_SUCCESS;
}

void begin_recording() {
  const Folder folder{setting(folder_variable)};
  int rank = 0;
  int ranks = 0;
  int threads = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  PMPI_Query_thread(&threads);
  has_threads = threads == MPI_THREAD_MULTIPLE;
  is_main_thread = true;
  MPI_Comm parent = MPI_COMM_NULL;
  PMPI_Comm_get_parent(&parent);
  if (parent != MPI_COMM_NULL) return;  // The trace is of the job that spawned this one.
  const std::string without = "rank " + std::to_string(rank) + " of '" +
                              program_invocation_short_name + "' is not recorded: ";
  if (folder.is_taken(rank))
    return warn(without + "'" + folder.path.string() + "' holds the trace of an earlier program");
  if (!std::ofstream(folder.file(rank, Folder::open)))
    return warn(without + "it cannot write to '" + folder.path.string() +
                "': " + std::strerror(errno));
  try {
    recorder = new Recorder(folder, rank, ranks, std::stoull(setting(limit_variable)));
    recorder->record(init, recorder->now(), [] {});
    int key = 0;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, end_recording, &key, nullptr);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  } catch (const std::exception& error) {
    std::error_code unknown;
    std::filesystem::rename(folder.file(rank, Folder::open), folder.file(rank, Folder::lost),
                            unknown);
    warn(without + error.what());
  }
}

int start_job(auto* real, auto... arguments) {
  if (is_within_call || setting(folder_variable).empty()) return real(arguments...);
  const WithinCall within;
  has_begun = true;
  refuse_another_mpi();
  const int code = real(arguments...);
  if (code == MPI_SUCCESS) begin_recording();
  return code;
}

/// Says so if the program ends without a trace. Its children, and a shell's, say nothing.
void tell_of_missing_trace(int /*code*/, void* /*user*/) {
  const std::string folder = setting(folder_variable);
  std::error_code absent;
  if (setting(process_variable) != std::to_string(::getpid())) return;
  if (recorder != nullptr && !has_ended) {
    warn("the program ended without MPI_Finalize, so the trace in '" + folder +
         "' is not finished");
  } else if (!has_begun && std::filesystem::is_empty(Folder{folder}.of_ranks(), absent)) {
    warn(
        "nothing was recorded: the program never called MPI_Init, uses MPI's sessions, or has its "
        "MPI linked statically");
  }
}

/// Another library's destructor may yet call MPI_Finalize, and this handler runs after them all.
[[gnu::destructor]] void look_at_very_end() { ::on_exit(tell_of_missing_trace, nullptr); }

}  // namespace

WIRELAP_DEFINE(MPI_Init, 2, start_job(real, a0, a1))
WIRELAP_DEFINE(PMPI_Init, 2, start_job(real, a0, a1))
WIRELAP_DEFINE(MPI_Init_thread, 4, start_job(real, a0, a1, a2, a3))
WIRELAP_DEFINE(PMPI_Init_thread, 4, start_job(real, a0, a1, a2, a3))

}  // namespace wirelap::record
