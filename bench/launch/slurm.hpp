#pragma once

// Slurm's *step* is one call of srun, and its *tasks* are the processes that the call starts.

#include <string>
#include <string_view>

#include "job/rendezvous.hpp"

namespace wirelap::cli {

enum class SlurmRole : unsigned char {
  none,   ///< Outside a step, as in a batch script.
  shell,  ///< Typed into the shell of `salloc` or `srun --pty`, which is a step too.
  task,
};
SlurmRole slurm_role();

/// Whether this process only inherited a launcher's variable, from an interactive shell that Slurm
/// had given all those of a rank.
bool is_from_slurms_shell(const char* variable);

/// Whether srun offers its tasks a PMI, through which an MPI finds its ranks.
bool step_has_pmi();

/// Returns "n008" for "n[008-011,020],gpu1". Throws `UsageError`.
std::string first_host_in(std::string_view list);

/// Where the tasks of this step meet without MPI. Throws `UsageError`.
Rendezvous step_rendezvous(Duration timeout);

}  // namespace wirelap::cli
