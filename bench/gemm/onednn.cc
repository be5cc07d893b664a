#include <dlfcn.h>

#include <cmath>
#include <cstring>
#include <dnnl.hpp>

#include "suite.h"

namespace gemm_bench {
namespace {

using Memory = dnnl::memory;
using DataType = Memory::data_type;
using Tag = Memory::format_tag;

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

// Through whichever OpenMP runtime oneDNN brought in.
void set_threads(int count) {
  if (void* set = dlsym(RTLD_DEFAULT, "omp_set_num_threads")) {
    reinterpret_cast<void (*)(int)>(set)(count);
  }
}

template <class T>
Memory copy_of(const std::vector<T>& values, DataType type, const Memory::dims& shape) {
  Memory memory({shape, type, shape.size() == 1 ? Tag::a : Tag::ab}, engine());
  std::memcpy(memory.get_data_handle(), values.data(), values.size() * sizeof(T));
  return memory;
}

// A primitive made once for the shape, with b packed once where it is constant.
struct Primitive {
  template <class A, class B, class C>
  void make(Operands<A, B, C>& o, DataType a_type, DataType b_type, DataType c_type) {
    const dnnl_version_t* version = dnnl_version();
    bench::note_version("oneDNN",
                        std::to_string(version->major) + "." + std::to_string(version->minor));
    set_threads(o.setting.threads);
    const Shape& s = o.shape;
    const Memory a({{s.m, s.k}, a_type, s.trans_a ? Tag::ba : Tag::ab}, engine(), o.a.data());
    Memory b({{s.k, s.n}, b_type, s.trans_b ? Tag::ba : Tag::ab}, engine(), o.b.data());
    const Memory c({{s.m, s.n}, c_type, Tag::ab}, engine(), o.c.data());
    const Memory::desc any_b({s.k, s.n}, b_type, Tag::any);
    const dnnl::matmul::primitive_desc description(engine(), a.get_desc(),
                                                   o.setting.constant_b ? any_b : b.get_desc(),
                                                   bias, c.get_desc(), attributes);
    if (o.setting.constant_b) {
      Memory packed(description.weights_desc(), engine());
      dnnl::reorder(b, packed).execute(stream, b, packed);
      b = packed;
    }
    matmul = dnnl::matmul(description);
    uses_amx = std::strstr(description.impl_info_str(), "amx") != nullptr;
    pass(DNNL_ARG_SRC, a);
    pass(DNNL_ARG_WEIGHTS, b);
    pass(DNNL_ARG_DST, c);
  }

  void pass(int name, const Memory& memory) {
    memories.push_back(memory);
    arguments.push_back({name, memory.get()});
  }

  // The C call spares the map that the C++ one builds.
  void run() const {
    dnnl_primitive_execute(matmul.get(), stream.get(), static_cast<int>(arguments.size()),
                           arguments.data());
  }

  dnnl::primitive_attr attributes;
  Memory::desc bias;
  dnnl::stream stream{engine()};
  dnnl::matmul matmul;
  bool uses_amx = false;
  std::vector<Memory> memories;
  std::vector<dnnl_exec_arg_t> arguments;
};

// AMX is other hardware, so it is shown apart.
template <class Owner>
void enter(const std::shared_ptr<Primitive>& primitive, const Owner& operands,
           Contestants& contestants) {
  const auto call = [primitive, operands] { primitive->run(); };
  contestants.push_back(primitive->uses_amx ? bench::shown("oneDNN with AMX", call)
                                            : bench::peer("oneDNN", call));
}

}  // namespace

void add_onednn(const Floats<float>& o, Contestants& contestants) {
  const auto primitive = std::make_shared<Primitive>();
  primitive->make(*o, DataType::f32, DataType::f32, DataType::f32);
  enter(primitive, o, contestants);
  contestants.push_back(bench::peer("oneDNN sgemm", [o, s = o->shape] {
    dnnl_sgemm(s.trans_a ? 'T' : 'N', s.trans_b ? 'T' : 'N', s.m, s.n, s.k, 1, o->a.data(), o->lda,
               o->b.data(), o->ldb, 0, o->c.data(), s.n);
  }));
}

void add_onednn(const Integers<int32_t>& o, Contestants& contestants) {
  const auto primitive = std::make_shared<Primitive>();
  primitive->make(*o, DataType::u8, DataType::s8, DataType::s32);
  enter(primitive, o, contestants);
}

void add_onednn(const Integers<uint8_t>& o, const Requantisation& q, Contestants& contestants) {
  const int n = o->shape.n;
  std::vector<float> scales, bias;
  for (int column = 0; column < n; ++column) {
    scales.push_back(static_cast<float>(std::ldexp(q.multiplier[column], q.exponent[column] - 31)));
    bias.push_back(static_cast<float>(q.bias[column]) * scales.back());
  }
  const auto primitive = std::make_shared<Primitive>();
  const Memory bias_memory = copy_of(bias, DataType::f32, {1, n});
  primitive->bias = bias_memory.get_desc();
  primitive->pass(DNNL_ARG_BIAS, bias_memory);
  primitive->attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 1 << 1);
  primitive->pass(DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS, copy_of(scales, DataType::f32, {n}));
  for (const auto& [name, zero_point] :
       {std::pair{DNNL_ARG_SRC, q.a_zero_point}, std::pair{DNNL_ARG_DST, q.c_zero_point}}) {
    primitive->attributes.set_zero_points_mask(name, 0);
    primitive->pass(DNNL_ARG_ATTR_ZERO_POINTS | name,
                    copy_of(std::vector{zero_point}, DataType::s32, {1}));
  }
  primitive->make(*o, DataType::u8, DataType::s8, DataType::u8);
  enter(primitive, o, contestants);
}

}  // namespace gemm_bench
