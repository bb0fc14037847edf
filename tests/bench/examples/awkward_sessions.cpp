// A program that leaves MPI_Init to its session, and then tries to open a second session after MPI
// has ended. With an argument, one of its ranks hangs in the first session.

#include <iostream>
#include <thread>
#include <wirelap/session.hpp>
#include <wirelap/standard.hpp>

namespace {

using namespace wirelap;

struct Hang final : Observer {
  void on_group(const Group& /*group*/) override {
    std::this_thread::sleep_for(std::chrono::minutes(2));
  }
};

}  // namespace

int main(int argc, char** /*argv*/) {
  const Registry registry = standard_registry();
  if (Session session(registry); argc > 1) {
    RunSpec spec;
    spec.settings.set(axes::timeout, {std::chrono::seconds(1)});
    const Plan plan = session.plan(spec);
    Hang hang;
    session.job().rank() == 1 ? session.run(plan, hang) : session.run(plan);
  }
  try {
    const Session second(registry);
  } catch (const Error& error) {
    std::cout << error.what() << '\n';
  }
}
