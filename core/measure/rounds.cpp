#include "measure/policies.hpp"

namespace wirelap {

// The order rotates, and is reversed every other round: a case gains from following one that shares
// its buffers, so each must follow the other equally often.
std::size_t whose_turn(std::size_t round, std::size_t turn, std::size_t count) {
  return ((round % 2 == 0 ? turn : count - 1 - turn) + round / 2) % count;
}

void take_rounds(Batches& batches, ActiveCases cases, std::size_t rounds, Pass pass) {
  Job& job = batches.job();
  std::vector<std::vector<double>> costs(cases.size());
  for (std::size_t round = pass.begin(rounds); round < pass.end(rounds); ++round) {
    for (std::size_t turn = 0; turn < cases.size(); ++turn) {
      const std::size_t index = whose_turn(round, turn, cases.size());
      ActiveCase& active = *cases[index];
      // Cases share buffers, so each needs its own data, and its check before the next one's turn.
      const std::size_t seen = round + 1 == pass.end(rounds)
                                   ? fill_for_batch(batches, active, active.state.iterations)
                                   : 0;
      const Duration start = job.now();
      if (active.state.lead_in > 0) batches.run_here(active, active.state.lead_in);
      const Reading reading = batches.run_here(active, active.state.iterations);
      job.barrier();
      Batches::record(active.state, reading);
      costs[index].push_back(seconds(job.now() - start));
      if (seen > 0) batches.check(active, seen);
    }
  }
  for (std::size_t index = 0; index < cases.size(); ++index) {
    cases[index]->state.cost = median(costs[index]);
    batches.end_pass(cases[index]->state);
  }
}

}  // namespace wirelap
