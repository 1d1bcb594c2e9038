// The module foster_sumo.so: the only code that calls libsumo.
#include <fmt/format.h>
#include <libsumo/libsumo.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "lib/traffic/roads.hpp"

namespace foster {
namespace {

/// The network in SUMO's format. Each lane is an edge of its own with its own exit, so nobody changes lanes, and the
/// junction has no interior: the phases never let two streams cross. Lengths are stated, so the shapes do not matter.
std::string network() {
  std::string edges, ends, incoming, requests, connections;
  for (int i = 0; i < Roads::lanes; ++i) {
    edges += fmt::format(R"(
      <edge id="in{0}" from="start{0}" to="centre">
        <lane id="in{0}_0" index="0" speed="13.89" length="100" shape="-100,{1} 0,{1}"/></edge>
      <edge id="out{0}" from="centre" to="end{0}">
        <lane id="out{0}_0" index="0" speed="13.89" length="20" shape="0,{1} 20,{1}"/></edge>)",
                         i, 4 * i);
    ends += fmt::format(R"(
      <junction id="start{0}" type="dead_end" x="-100" y="{1}" incLanes="" intLanes=""/>
      <junction id="end{0}" type="dead_end" x="20" y="{1}" incLanes="out{0}_0" intLanes=""/>)",
                        i, 4 * i);
    incoming += fmt::format("{}in{}_0", i == 0 ? "" : " ", i);
    requests += fmt::format(R"(<request index="{0}" response="{1}" foes="{1}"/>)", i, std::string(Roads::lanes, '0'));
    connections += fmt::format(R"(
      <connection from="in{0}" to="out{0}" fromLane="0" toLane="0" tl="centre" linkIndex="{0}" dir="s" state="O"/>)",
                               i);
  }
  return fmt::format(R"(<net version="1.9">
      <location netOffset="0,0" convBoundary="-100,0,20,28" origBoundary="-100,0,20,28" projParameter="!"/>{}
      <tlLogic id="centre" type="static" programID="0" offset="0"><phase duration="60" state="{}"/></tlLogic>
      <junction id="centre" type="traffic_light" x="0" y="14" incLanes="{}" intLanes="">{}</junction>{}{}
    </net>)",
                     edges, std::string(Roads::lanes, 'r'), incoming, requests, ends, connections);
}

/// SUMO reads a network only from a file.
struct TemporaryFile {
  std::string path = std::filesystem::temp_directory_path() / "foster-junction-XXXXXX";

  explicit TemporaryFile(const std::string& text) {
    const int file = mkstemp(path.data());
    if (file < 0) throw std::system_error(errno, std::generic_category(), "cannot create " + path);
    close(file);
    std::ofstream(path) << text;
  }
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path.c_str()); }
};

std::atomic_flag running;  // set while a simulation exists

class SumoRoads final : public Roads {
 public:
  explicit SumoRoads(int seed) {
    const TemporaryFile file(network());
    // Validation could fetch schemas from the web. Teleporting would let a vehicle escape a long red light.
    libsumo::Simulation::load({"--net-file", file.path, "--seed", std::to_string(seed), "--xml-validation", "never",
                               "--xml-validation.net", "never", "--xml-validation.routes", "never",
                               "--time-to-teleport", "-1", "--collision.action", "none", "--no-internal-links",
                               "--no-step-log", "--no-warnings", "--duration-log.disable"});
    for (int lane = 0; lane < lanes; ++lane) {
      libsumo::Route::add(std::to_string(lane), {fmt::format("in{}", lane), fmt::format("out{}", lane)});
      names_[lane] = fmt::format("in{}_0", lane);
    }
  }
  SumoRoads(const SumoRoads&) = delete;
  ~SumoRoads() override {
    libsumo::Simulation::close();
    running.clear();
  }

  void show(const std::string& lights) override { libsumo::TrafficLight::setRedYellowGreenState("centre", lights); }

  LaneSet advance(LaneSet wanted) override {
    for (int lane = 0; lane < lanes; ++lane) {
      if (!wanted[lane] || offered_[lane]) continue;
      // A vehicle's name starts with its lane. It enters at the start, as fast as is safe.
      libsumo::Vehicle::add(fmt::format("{}.{}", lane, vehicles_++), std::to_string(lane), "DEFAULT_VEHTYPE", "now",
                            "0", "base", "max");
    }
    libsumo::Simulation::step();
    LaneSet entered;
    for (const std::string& name : libsumo::Simulation::getDepartedIDList()) entered.set(name[0] - '0');
    offered_ = wanted & ~entered;
    return entered;
  }

  Reading read(int lane) const override {
    const int vehicles = libsumo::Lane::getLastStepVehicleNumber(names_[lane]);
    const int halted = libsumo::Lane::getLastStepHaltingNumber(names_[lane]);
    return {.halted = halted, .moving = vehicles - halted, .waited = libsumo::Lane::getWaitingTime(names_[lane])};
  }

 private:
  std::array<std::string, lanes> names_;
  LaneSet offered_;  // the lanes for which SUMO holds a vehicle that has not yet entered
  std::int64_t vehicles_ = 0;
};

}  // namespace
}  // namespace foster

extern "C" [[gnu::visibility("default")]] foster::Roads* foster_open_roads(int seed) {
  if (foster::running.test_and_set()) return nullptr;
  try {
    return new foster::SumoRoads(seed);
  } catch (...) {
    foster::running.clear();
    throw;
  }
}
