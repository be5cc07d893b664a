#include "placed.h"

#include <cstring>
#include <utility>

#include "bare.h"

namespace {

using bench::kRegisterBytes;
using bench::load;
using bench::Register;
using Operation = Register (*)(Register, Register);

constexpr size_t kStepBytes = 16;
constexpr size_t kLags = kRegisterBytes / kStepBytes;

void store(char* to, Register value) { std::memcpy(to, &value, sizeof(value)); }

// Gives an array's registers in order. With a lag, they are spliced from those that start so many
// steps earlier.
template <size_t kLag>
class Reader {
 public:
  Reader(const char* array, size_t at) : lines_(array - kLag * kStepBytes) {
    previous_ = load(lines_ + at);
  }

  Register next(size_t at) {
    if constexpr (kLag == 0) return load(lines_ + at);
    const Register ahead = load(lines_ + at + kRegisterBytes);
    Register both = std::exchange(previous_, ahead);
#if defined(__AVX512F__)
    asm("valignq %2, %0, %1, %0" : "+v"(both) : "v"(ahead), "i"(2 * kLag));
#elif defined(__AVX2__)
    asm("vperm2i128 $0x21, %1, %0, %0" : "+x"(both) : "x"(ahead));
#endif
    return both;
  }

 private:
  const char* lines_;
  Register previous_;
};

// The array that the middle of a loop is aligned for.
enum class Anchor { kNone, kFirstInput, kOutput };

template <Operation kOperation, Anchor kAnchor, size_t kLagA, size_t kLagB>
__attribute__((aligned(64), flatten)) void loop(const void* first, const void* second, void* output,
                                                size_t bytes) {
  const auto* a = static_cast<const char*>(first);
  const auto* b = static_cast<const char*>(second);
  auto* out = static_cast<char*>(output);
  const size_t last = bytes - kRegisterBytes;
  size_t at = kRegisterBytes;
  if (kAnchor != Anchor::kNone) {
    at -= reinterpret_cast<uintptr_t>(kAnchor == Anchor::kOutput ? out : a) % kRegisterBytes;
  }
  store(out, kOperation(load(a), load(b)));
  Reader<kLagA> x(a, at);
  Reader<kLagB> y(b, at);
  const auto step = [&](size_t byte) {
    store(out + byte, kOperation(x.next(byte), y.next(byte)));
    return byte + kRegisterBytes;
  };
  while (at + 3 * kRegisterBytes < last) at = step(step(step(step(at))));
#pragma GCC unroll 1
  while (at < last) at = step(at);
  store(out + last, kOperation(load(a + last), load(b + last)));
}

size_t lag(const void* array, const void* anchor) {
  return (reinterpret_cast<uintptr_t>(array) - reinterpret_cast<uintptr_t>(anchor)) %
         kRegisterBytes / kStepBytes;
}

// A way to write the loop. If it splices, it has a loop for each pair of lags.
template <Operation kOperation, Anchor kAnchor, size_t kLoops>
struct Way {
  template <size_t... kPairs>
  static Kernel loop_with(size_t pair, std::index_sequence<kPairs...>) {
    static constexpr Kernel kAll[] = {loop<kOperation, kAnchor, kPairs / kLags, kPairs % kLags>...};
    return kAll[pair];
  }

  static Kernel loop_for(const void* a, const void* b, const void* out) {
    const void* anchor = kAnchor == Anchor::kOutput ? out : a;
    const size_t pair = kLoops == 1 ? 0 : lag(a, anchor) * kLags + lag(b, anchor);
    return loop_with(pair, std::make_index_sequence<kLoops>{});
  }

  __attribute__((aligned(64), flatten)) static void tested(const void* a, const void* b, void* out,
                                                           size_t bytes) {
    if (bytes < kRegisterBytes) __builtin_trap();
    loop_for(a, b, out)(a, b, out, bytes);
  }

  static PlacedLoop placed(const char* name, const void* a, const void* b, const void* out) {
    return {name, loop_for(a, b, out), tested};
  }
};

template <Operation kOperation>
std::vector<PlacedLoop> loops_of(const void* a, const void* b, const void* out) {
  return {
      Way<kOperation, Anchor::kNone, 1>::placed("unaligned", a, b, out),
      Way<kOperation, Anchor::kFirstInput, 1>::placed("aligned for a", a, b, out),
      Way<kOperation, Anchor::kOutput, 1>::placed("aligned for out", a, b, out),
      Way<kOperation, Anchor::kFirstInput, kLags>::placed("spliced to a", a, b, out),
      Way<kOperation, Anchor::kOutput, kLags * kLags>::placed("spliced to out", a, b, out),
  };
}

}  // namespace

std::vector<PlacedLoop> placed_loops([[maybe_unused]] const std::string& function, const void* a,
                                     const void* b, const void* out) {
#ifdef __AVX2__
  if (function == "maximum_f32" || function == "maximum_f64")
    return loops_of<bare::float_maximum>(a, b, out);
  if (function == "maximum_f16") return loops_of<bare::half_maximum>(a, b, out);
  if (function == "mul_u8") return loops_of<bare::byte_product>(a, b, out);
  if (function == "squared_difference_i64")
    return loops_of<bare::squared_difference<uint64_t>>(a, b, out);
  // No other type's two instructions are quicker than these.
  if (function.find("squared_difference") == 0)
    return loops_of<bare::squared_difference<uint16_t>>(a, b, out);
  if (function == "maximum_i64" && kRegisterBytes == 32)
    return loops_of<bare::wide_maximum>(a, b, out);
#endif
  return loops_of<bare::combine>(a, b, out);
}
