// Calls each of polyops' flat kernels, and shows its target and its speed-up over the baseline.
// With --checksum, prints only the targets in use and one checksum of all the results.

#include <polyops.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <random>
#include <set>
#include <string>
#include <type_traits>
#include <vector>

namespace {

constexpr size_t kLength = 1000;

template <typename T>
using Kernel = void(const T*, const T*, T*, size_t);

// Finite numbers only, since CPUs differ in the bits of the NaN that they make.
template <typename T>
T random_value(std::mt19937& random) {
  if constexpr (std::is_same_v<T, polyops_f16>) {
    return static_cast<T>(0x3000 + random() % 0x2000);
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(random() % 20000) / 7 - 1000;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(random());
  } else {
    using Part = decltype(T::re);
    return {random_value<Part>(random), random_value<Part>(random)};
  }
}

template <typename T>
double nanoseconds(Kernel<T>* kernel, const T* a, const T* b, T* out) {
  constexpr int kCalls = 100;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < kCalls; ++i) kernel(a, b, out, kLength);
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  return time.count() / kCalls;
}

struct Demo {
  bool timed = true;
  uint64_t checksum = 0;
  std::set<std::string> targets;
  std::mt19937 random;

  template <typename T>
  void show(const char* name, Kernel<T>* kernel) {
    std::vector<T> a(kLength), b(kLength), out(kLength);
    for (T& value : a) value = random_value<T>(random);
    for (T& value : b) value = random_value<T>(random);
    kernel(a.data(), b.data(), out.data(), kLength);
    const auto* bytes = reinterpret_cast<const unsigned char*>(out.data());
    for (size_t i = 0; i < kLength * sizeof(T); ++i) checksum = checksum * 1099511628211 + bytes[i];
    const char* target = polyops_selected_target(name);
    targets.insert(target);
    if (!timed) return;

    auto* baseline = reinterpret_cast<Kernel<T>*>(polyops_variant(name, "baseline"));
    double slow = 1e9, fast = 1e9;
    for (int batch = 0; batch < 50; ++batch) {
      slow = std::min(slow, nanoseconds(baseline, a.data(), b.data(), out.data()));
      fast = std::min(fast, nanoseconds(kernel, a.data(), b.data(), out.data()));
    }
    std::printf("%-24s %-9s %11.0f %9.0f %8.1fx\n", name, target, slow, fast, slow / fast);
  }
};

}  // namespace

#define SHOW(kernel) demo.show(#kernel, polyops_##kernel)
#define SHOW_TYPES(op) \
  SHOW(op##_f16), SHOW(op##_f32), SHOW(op##_f64), SHOW(op##_i32), SHOW(op##_i64)

int main(int argc, char** argv) {
  Demo demo;
  demo.timed = argc < 2 || std::strcmp(argv[1], "--checksum") != 0;
  if (demo.timed) {
    std::printf("%-24s %-9s %11s %9s %9s\n", "1,000 elements", "target", "baseline ns", "chosen ns",
                "speed-up");
  }
  SHOW_TYPES(add);
  SHOW_TYPES(sub), SHOW(sub_c64), SHOW(sub_c128);
  SHOW(mul_f16), SHOW(mul_f32), SHOW(mul_f64), SHOW(mul_u8), SHOW(mul_i32);
  SHOW_TYPES(maximum);
  SHOW_TYPES(squared_difference);
  if (!demo.timed) {
    std::printf("%016llx", static_cast<unsigned long long>(demo.checksum));
    for (const std::string& target : demo.targets) std::printf(" %s", target.c_str());
    std::printf("\n");
  }
}
