// Serves variants.py: reads a call, and answers with the results on each target in its arguments.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

extern "C" void* demo_variant(const char* kernel, const char* target);

namespace {

constexpr size_t kMostArrays = 8;
constexpr size_t kMargin = 128;

struct Call {
  char kernel[64];
  uint64_t n, inputs, outputs;
};

struct Array {
  uint64_t offset, bytes;
};

void receive(void* to, size_t bytes) {
  if (std::fread(to, 1, bytes, stdin) != bytes) std::exit(0);
}

template <class... Pointers>
void invoke(void* function, char** arrays, size_t count, size_t n, Pointers... pointers) {
  if (count == 0) return reinterpret_cast<void (*)(Pointers..., size_t)>(function)(pointers..., n);
  if constexpr (sizeof...(Pointers) < kMostArrays) {
    invoke(function, arrays + 1, count - 1, n, pointers..., *arrays);
  }
}

}  // namespace

int main(int argc, char** argv) {
  for (;;) {
    Call call;
    receive(&call, sizeof call);
    const size_t count = call.inputs + call.outputs;
    Array arrays[kMostArrays];
    char* blocks[kMostArrays];
    char* data[kMostArrays];
    for (size_t i = 0; i < count; ++i) {
      receive(&arrays[i], sizeof arrays[i]);
      // The margins are NaN, which spoils a result that reads them.
      const size_t size = ((arrays[i].offset + arrays[i].bytes) / kMargin + 3) * kMargin;
      blocks[i] = static_cast<char*>(std::memset(std::aligned_alloc(kMargin, size), 0xff, size));
      data[i] = blocks[i] + kMargin + arrays[i].offset;
      if (i < call.inputs) receive(data[i], arrays[i].bytes);
    }
    for (int target = 1; target < argc; ++target) {
      void* function = demo_variant(call.kernel, argv[target]);
      if (function == nullptr) continue;
      for (size_t i = call.inputs; i < count; ++i) std::memset(data[i], 0x55, arrays[i].bytes);
      invoke(function, data, count, call.n);
      std::puts(argv[target]);
      for (size_t i = call.inputs; i < count; ++i) std::fwrite(data[i], 1, arrays[i].bytes, stdout);
    }
    std::puts("");
    std::fflush(stdout);
    for (size_t i = 0; i < count; ++i) std::free(blocks[i]);
  }
}
