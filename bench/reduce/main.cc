// Sums, maxima and dot products against OpenBLAS, NumKong, Highway and Eigen.

#include <cblas.h>
#include <polyisa/element.h>
#include <reductions.h>

#include <cmath>
#include <memory>
#include <random>

#include "harness/compare.h"
#include "harness/eigen_version.h"
#include "peers.h"

namespace {

using polyisa::bf16, polyisa::f16;

// Long arrays repeat their values, which takes less time than drawing them all.
constexpr size_t kPeriod = 20011;

// One case: two arrays with the alignment that malloc gives, and who reduces them.
template <typename T>
class Race {
 public:
  using Stored = std::conditional_t<sizeof(T) == 2, uint16_t, T>;

  Race(size_t n, uint32_t seed) : n_(n), state_(std::make_shared<State>()) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<float> draw(std::is_same_v<T, int8_t> ? -128 : 0, 127);
    for (int i = 0; i < 2; ++i) {
      std::vector<Stored>& array = state_->arrays[i];
      array.resize(n + 128 / sizeof(T));
      for (size_t at = 0; at < array.size(); ++at) {
        array[at] = at < kPeriod ? polyisa::bit_cast<Stored>(static_cast<T>(draw(random)))
                                 : array[at - kPeriod];
      }
      data_[i] = array.data() + random() % 4 * 16 / sizeof(T);
    }
  }

  template <typename Function>
  void ours(Function function) {
    match_.contestants.push_back(bench::ours(calling(function)));
    match_.contestants.back().repeat(1);
    match_.contestants.push_back(
        bench::limit("loads", [a = data_[0], b = data_[1], bytes = n_ * sizeof(T)] {
          kTakesOneArray<Function> ? load_bytes(a, bytes) : load_bytes(a, b, bytes);
        }));
    match_.agrees = [state = state_, expected = state_->result, n = n_](const auto& contestant) {
      state->result = NAN;
      contestant.repeat(1);
      // A peer's plain float sum drifts with n.
      const double gap = std::abs(state->result - expected);
      if (std::is_integral_v<T>) return gap == 0;
      return gap <= (n < 100000 ? 1e-4 : 5e-2) * (std::abs(expected) + 1e4);
    };
  }

  template <typename Function>
  void peer(const char* name, Function function, bench::Side side = bench::Side::kPeer) {
    match_.contestants.emplace_back(side, name, calling(function));
  }

  template <typename Result>
  void numkong(const char* operation, const char* type) {
    if (const numkong::Kernel kernel = numkong::find(operation, type)) {
      peer("NumKong", [kernel](const Stored* a, const Stored* b, size_t n) {
        Result result;
        kernel(a, b, n, &result);
        return result;
      });
    }
  }

  const bench::Match& match() const { return match_; }

 private:
  struct State {
    std::vector<Stored> arrays[2];
    double result;
  };

  template <typename Function>
  static constexpr bool kTakesOneArray = std::is_invocable_v<Function, const Stored*, size_t>;

  template <typename Function>
  auto calling(Function function) const {
    return [function, a = data_[0], b = data_[1], n = n_, result = &state_->result] {
      if constexpr (kTakesOneArray<Function>) {
        *result = function(a, n);
      } else {
        *result = function(a, b, n);
      }
    };
  }

  size_t n_;
  std::shared_ptr<State> state_;
  const Stored* data_[2];
  bench::Match match_;
};

// From a few vectors to past the last cache.
template <typename T, typename Enter>
void add(const char* group, const std::string& name, Enter enter) {
  static std::mt19937 random(bench::seed());
  for (const size_t bytes : {128, 1024, 8 << 10, 128 << 10, 48 << 20}) {
    const size_t n = (bytes + random() % bytes) / sizeof(T);
    bench::compare(group, name + ", " + std::to_string(n), [=, seed = random()] {
      Race<T> race(n, static_cast<uint32_t>(seed));
      enter(race);
      return race.match();
    });
  }
}

template <auto Sum>
constexpr auto kBlasSum = [](const auto* x, size_t n) { return Sum(static_cast<int>(n), x, 1); };

template <auto Dot>
constexpr auto kBlasDot =
    [](const auto* a, const auto* b, size_t n) { return Dot(static_cast<int>(n), a, 1, b, 1); };

void add_sums() {
  const char* const group = "Sums and maxima";
  add<float>(group, "sum f32", [](auto& race) {
    race.ours(reductions_sum_f32);
    race.peer("Eigen", eigen::sum_f32);
    // With AVX-512, ssum of OpenBLAS 0.3.34 gives wrong sums for most lengths.
    race.peer("OpenBLAS", kBlasSum<cblas_ssum>,
              bench::capped_to_avx2() ? bench::Side::kPeer : bench::Side::kShown);
  });
  add<double>(group, "sum f64", [](auto& race) {
    race.ours(reductions_sum_f64);
    race.peer("Eigen", eigen::sum_f64);
    race.peer("OpenBLAS", kBlasSum<cblas_dsum>);
  });
  add<f16>(group, "sum f16", [](auto& race) {
    race.ours(reductions_sum_f16);
    race.peer("Eigen", eigen::sum_f16);
  });
  add<bf16>(group, "sum bf16", [](auto& race) {
    race.ours(reductions_sum_bf16);
    race.peer("Eigen", eigen::sum_bf16);
  });
  add<int8_t>(group, "sum i8", [](auto& race) {
    race.ours(reductions_byte_sum_i8);
    race.peer("Eigen", eigen::sum_i8);
  });
  add<float>(group, "max f32", [](auto& race) {
    race.ours(reductions_max_f32);
    race.peer("Eigen", eigen::max_f32);
  });
}

void add_float_dots() {
  add<float>("Dot products, f32 and f64", "f32", [](auto& race) {
    race.ours(reductions_dot_f32);
    race.peer("Eigen", eigen::dot_f32);
    race.peer("Highway", highway::dot_f32);
    race.peer("OpenBLAS", kBlasDot<cblas_sdot>);
    race.template numkong<double>("dot", "f32");
  });
  add<double>("Dot products, f32 and f64", "f64", [](auto& race) {
    race.ours(reductions_dot_f64);
    race.peer("Eigen", eigen::dot_f64);
    race.peer("Highway", highway::dot_f64);
    race.peer("OpenBLAS", kBlasDot<cblas_ddot>);
    race.template numkong<double>("dot", "f64");
  });
  add<f16>("Dot products, f16", "f16", [](auto& race) {
    race.ours(reductions_wide_dot_f16);
    race.peer("Eigen", eigen::dot_f16);
    race.template numkong<float>("dot", "f16");
  });
  add<bf16>("Dot products, bf16", "bf16", [](auto& race) {
    race.ours(reductions_wide_dot_bf16);
    race.peer("Eigen", eigen::dot_bf16);
    race.peer("Highway", highway::dot_bf16);
    race.template numkong<float>("dot", "bf16");
  });
}

void add_byte_dots() {
  const char* const group = "Dot products and distances, 8-bit";
  add<int8_t>(group, "dot i8", [](auto& race) {
    race.ours(reductions_byte_dot_i8);
    race.peer("Eigen", eigen::dot_i8);
    race.template numkong<int32_t>("dot", "int8");
  });
  add<uint8_t>(group, "dot u8", [](auto& race) {
    race.ours(reductions_byte_dot_u8);
    race.peer("Eigen", eigen::dot_u8);
    race.template numkong<int32_t>("dot", "uint8");
  });
  add<uint8_t>(group, "squared distance u8", [](auto& race) {
    race.ours(reductions_squared_distance_u8);
    race.peer("Eigen", eigen::squared_distance_u8);
    race.template numkong<int32_t>("sqeuclidean", "uint8");
  });
}

}  // namespace

int main(int argc, char** argv) {
  openblas_set_num_threads(1);
  bench::note_version("OpenBLAS", openblas_get_config());
  bench::note_eigen_version();
  numkong::find("dot", "f32");  // It notes its version, which must come before the first case.
  add_sums();
  add_float_dots();
  add_byte_dots();
  return bench::run(argc, argv);
}
