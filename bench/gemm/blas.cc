// OpenBLAS, MKL and BLIS, each in a namespace of its own.

#include <dlfcn.h>

#include <stdexcept>
#include <type_traits>

#include "suite.h"

namespace gemm_bench {
namespace {

constexpr int kRowMajor = 101;
constexpr int transpose_flag(bool transposed) { return transposed ? 112 : 111; }

struct Blas {
  Blas(const char* name, const char* path, const char* thread_setter)
      : name(name), handle(dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
    if (!handle) throw std::runtime_error(dlerror());
    set_threads = find<void(long)>(thread_setter);
  }

  template <class Function>
  Function* find(const char* symbol) const {
    void* address = dlsym(handle, symbol);
    if (!address) throw std::runtime_error(name + " has no " + symbol);
    return reinterpret_cast<Function*>(address);
  }

  std::string name;
  void* handle;
  void (*set_threads)(long);
};

std::vector<Blas> open_libraries() {
  std::vector<Blas> all;
  if (HAVE_OPENBLAS) {
    const Blas& blas = all.emplace_back("OpenBLAS", OPENBLAS_PATH, "openblas_set_num_threads");
    bench::note_version(blas.name, blas.find<char*()>("openblas_get_config")());
  }
  if (HAVE_BLIS) {
    const Blas& blas = all.emplace_back("BLIS", BLIS_PATH, "bli_thread_set_num_threads");
    bench::note_version(blas.name, blas.find<char*()>("bli_info_get_version_str")());
  }
  // Last, since it makes its own symbols global, and a later library's calls would bind to them.
  if (HAVE_MKL) {
    const Blas& blas = all.emplace_back("MKL", MKL_PATH, "MKL_Set_Num_Threads");
    int version[32] = {};
    blas.find<void(int*)>("MKL_Get_Version")(version);
    bench::note_version(blas.name, std::to_string(version[0]) + "." + std::to_string(version[2]));
  }
  return all;
}

const std::vector<Blas>& libraries() {
  static const std::vector<Blas> all = open_libraries();
  return all;
}

template <class T>
bench::Contestant gemm_call(const Blas& blas, const Floats<T>& o) {
  using Gemm = void(int, int, int, int, int, int, T, const T*, int, const T*, int, T, T*, int);
  Gemm* gemm = blas.find<Gemm>(std::is_same_v<T, float> ? "cblas_sgemm" : "cblas_dgemm");
  return bench::peer(blas.name, [o, gemm, s = o->shape, a = o->a.data(), b = o->b.data(),
                                 c = o->c.data(), lda = o->lda, ldb = o->ldb] {
    gemm(kRowMajor, transpose_flag(s.trans_a), transpose_flag(s.trans_b), s.m, s.n, s.k, 1, a, lda,
         b, ldb, 0, c, s.n);
  });
}

// Whoever has a vector would call gemv.
template <class T>
bench::Contestant gemv_call(const Blas& blas, const Floats<T>& o) {
  using Gemv = void(int, int, int, int, T, const T*, int, const T*, int, T, T*, int);
  Gemv* gemv = blas.find<Gemv>(std::is_same_v<T, float> ? "cblas_sgemv" : "cblas_dgemv");
  const bool of_a = o->shape.n == 1;
  const std::vector<T>& matrix = of_a ? o->a : o->b;
  const int columns = of_a ? o->lda : o->ldb, rows = static_cast<int>(matrix.size()) / columns;
  const int flag = transpose_flag(of_a ? o->shape.trans_a : !o->shape.trans_b);
  return bench::peer(blas.name + " gemv", [o, gemv, flag, rows, columns, data = matrix.data(),
                                           x = (of_a ? o->b : o->a).data(), y = o->c.data()] {
    gemv(kRowMajor, flag, rows, columns, 1, data, columns, x, 1, 0, y, 1);
  });
}

}  // namespace

template <class T>
void add_blas_peers(const Floats<T>& operands, Contestants& contestants) {
  for (const Blas& blas : libraries()) {
    blas.set_threads(operands->setting.threads);
    contestants.push_back(gemm_call(blas, operands));
    if (operands->shape.m == 1 || operands->shape.n == 1) {
      contestants.push_back(gemv_call(blas, operands));
    }
  }
}

template void add_blas_peers(const Floats<float>&, Contestants&);
template void add_blas_peers(const Floats<double>&, Contestants&);

}  // namespace gemm_bench
