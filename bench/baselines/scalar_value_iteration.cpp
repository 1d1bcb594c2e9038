// The baseline for whole runs: relative value iteration on the finite criss-cross network, as one would write it for
// that model alone, in scalar loops. Takes the cap, and prints bounds on the optimal cost that are 1e-6 apart.
#include <algorithm>
#include <cstdio>
#include <limits>
#include <string>
#include <vector>

namespace {

constexpr double arrival = 0.9;
constexpr double first_service = 2;
constexpr double second_service = 1;

struct Network {
  explicit Network(int limit) : cap(limit), row(limit + 1), plane(row * row), h(plane * row), residual(h) {}

  void find_residuals() {
    least = std::numeric_limits<double>::max();
    most = -least;
    std::size_t s = 0;
    for (int x1 = 0; x1 <= cap; ++x1) {
      for (int x2 = 0; x2 <= cap; ++x2) {
        for (int x3 = 0; x3 <= cap; ++x3, ++s) {
          const auto change = [&](bool possible, std::size_t to) { return possible ? h[to] - h[s] : 0; };
          const double served = std::min(change(x1 > 0 && x2 < cap, s - plane + row), change(x3 > 0, s - 1));
          const double arrived = change(x1 < cap, s + plane) + change(x3 < cap, s + 1);
          residual[s] =
              x1 + x2 + x3 + arrival * arrived + first_service * served + second_service * change(x2 > 0, s - row);
          least = std::min(least, residual[s]);
          most = std::max(most, residual[s]);
        }
      }
    }
  }

  void step() {
    const double gain = residual[0];
    for (std::size_t s = 0; s < h.size(); ++s)
      h[s] += (residual[s] - gain) / (2 * arrival + first_service + second_service);
  }

  int cap;
  std::size_t row, plane;
  std::vector<double> h, residual;
  double least = 0, most = 0;
};

}  // namespace

int main(int count, char** arguments) {
  Network network(count > 1 ? std::stoi(arguments[1]) : 60);
  for (network.find_residuals(); network.most - network.least > 1e-6; network.find_residuals()) network.step();
  std::printf("{\"lower\": %.9f, \"upper\": %.9f}\n", network.least, network.most);
}
