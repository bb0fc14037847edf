// An Asio coroutine that awaits a timer and a wirelap exchange in turn.

#include <wirelap/asio.hpp>
// wirelap/asio.hpp comes first: it includes <utility>, which Boost 1.74's Asio needs.
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <iostream>
#include <wirelap/backends.hpp>
#include <wirelap/command.hpp>

namespace asio = boost::asio;

template <wirelap::Messaging Net>
asio::awaitable<void> pass_ranks_round(asio::io_context& io, Net& net, wirelap::Buffer memory) {
  wirelap::AsioBridge bridge(io.get_executor(), net);
  asio::steady_timer timer(io);
  const std::span<int> words = memory.as<int>();
  int sum = words[0] = net.rank();
  for (int step = 1; step < net.size(); ++step) {
    timer.expires_after(std::chrono::milliseconds(1));
    co_await timer.async_wait(asio::use_awaitable);
    const auto exchange =
        net.exchange((net.rank() + 1) % net.size(), memory.block(0, sizeof(int)),
                     (net.rank() + net.size() - 1) % net.size(), memory.block(1, sizeof(int)));
    co_await bridge.async_await(exchange, asio::use_awaitable);
    sum += words[0] = words[1];
  }
  if (net.rank() == 0)
    std::cout << Net::TransportType::family << ": the ranks sum to " << sum << '\n';
}

int main(int argc, char** argv) {
  return wirelap::run_on_backends(
      wirelap::backend_registry(), argc, argv, {}, [](wirelap::Backend& backend) {
        const auto memory = backend.allocate(2 * sizeof(int));
        wirelap::with_network(backend, [&](auto& net) {
          asio::io_context io;
          asio::co_spawn(io, pass_ranks_round(io, net, memory->buffer()),
                         [](const std::exception_ptr& error) {
                           if (error) std::rethrow_exception(error);
                         });
          io.run();
        });
      });
}
