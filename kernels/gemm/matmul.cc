// polyops_matmul: from tensors to a checked product.

#include <cstring>

#include "options.h"
#include "product.h"

namespace polyops::gemm {
namespace {

constexpr char kName[] = "polyops_matmul";

Type type_of(const DLTensor& tensor) {
  const DLDataType type = tensor.dtype;
  if (type.code == kDLFloat && type.bits == 32) return Type::kF32;
  if (type.code == kDLFloat && type.bits == 64) return Type::kF64;
  if (type.code == kDLInt && type.bits == 8) return Type::kI8;
  if (type.code == kDLUInt && type.bits == 8) return Type::kU8;
  if (type.code == kDLInt && type.bits == 32) return Type::kI32;
  return Type::kOther;
}

bool types_agree(Type a, Type b, Type c) {
  if (is_float(c)) return a == c && b == c;
  return size_of(a) == 1 && size_of(b) == 1 && c != Type::kOther;
}

// A tensor's shape and strides, counted from its last dimension.
class Layout {
 public:
  explicit Layout(const DLTensor& tensor) : tensor_(tensor) {
    polyops_tensor_strides(&tensor, strides_);
  }

  Index length(int back) const {
    return back < tensor_.ndim ? tensor_.shape[tensor_.ndim - 1 - back] : 1;
  }

  // The stride of an empty tensor, or of a length of 1, is not checked and may be anything.
  Index stride(int back) const {
    if (length(back) <= 1 || length(0) == 0 || length(1) == 0) return 0;
    return strides_[tensor_.ndim - 1 - back] * (tensor_.dtype.bits / 8);
  }

  template <class Byte>
  Matrix<Byte> matrix() const {
    return {static_cast<Byte*>(tensor_.data) + tensor_.byte_offset, stride(1), stride(0)};
  }

 private:
  const DLTensor& tensor_;
  int64_t strides_[POLYOPS_MAX_DIMENSIONS];
};

[[gnu::cold]] int refuse(int code, const char* reason, const DLTensor* a, const DLTensor* b,
                         const DLTensor* c) {
  return polyops_set_error(code, "%s: %s; a is %s, b is %s and c is %s", kName, reason,
                           polyops_tensor_describe(a).text, polyops_tensor_describe(b).text,
                           polyops_tensor_describe(c).text);
}

const char* shape_mistake(const Layout& a, const Layout& b, const Layout& c, int rank) {
  if (a.length(0) != b.length(1)) return "the columns of a must be as many as the rows of b";
  if (c.length(1) != a.length(1) || c.length(0) != b.length(0)) {
    return "c must have the rows of a and the columns of b";
  }
  for (int back = 2; back < rank; ++back) {
    const Index of_a = a.length(back), of_b = b.length(back);
    if (of_a != of_b && of_a != 1 && of_b != 1) return "the batches of a and b do not broadcast";
    if (c.length(back) != (of_a == 1 ? of_b : of_a)) return "c must have the batch of a and b";
  }
  return nullptr;
}

// Matrices of a that share one b become one taller matrix, where the strides allow it.
bool join_rows(const Batch::Axis& axis, Product& p) {
  if (axis.b_index != 0) return false;
  if (p.m == 1) {
    p.a.row = axis.a;
    p.c.row = axis.c;
  } else if (axis.a != p.m * p.a.row || axis.c != p.m * p.c.row) {
    return false;
  }
  p.m *= axis.length;
  return true;
}

void find_batch(const Layout& a, const Layout& b, const Layout& c, int rank, Product& p,
                Batch& batch) {
  batch.rank = 0;
  batch.count = batch.b_count = 1;
  for (int back = 2; back < rank; ++back) {
    const Batch::Axis axis{c.length(back), a.stride(back), b.stride(back), c.stride(back),
                           b.length(back) == 1 ? 0 : batch.b_count};
    if (axis.length == 1 || join_rows(axis, p)) continue;
    batch.axes[batch.rank++] = axis;
    batch.count *= axis.length;
    batch.b_count *= b.length(back);
  }
  if (batch.rank > 0) p.batch = &batch;
}

bool is_empty(const DLTensor& tensor) {
  for (int i = 0; i < tensor.ndim; ++i) {
    if (tensor.shape[i] == 0) return true;
  }
  return false;
}

int run(polyops_context* context, const DLTensor* b, uint64_t b_key, Product& p) {
  p.context = context;
  if (b_key != 0 && polyops_context_caching(context)) {
    p.keyed_b = b;
    p.b_key = b_key;
  }
  return multiply(kName, p);
}

[[gnu::noinline]] int checked_matmul(polyops_context* context, const DLTensor* a, const DLTensor* b,
                                     DLTensor* c, const polyops_matmul_options& options) {
  if (int error = polyops_tensor_check(kName, "a", a, 0)) return error;
  if (int error = polyops_tensor_check(kName, "b", b, 0)) return error;
  if (int error = polyops_tensor_check(kName, "c", c, 1)) return error;

  Product p = plain_product(type_of(*a), type_of(*b), type_of(*c));
  if (!types_agree(p.a_type, p.b_type, p.c_type)) {
    return refuse(POLYOPS_ERROR_TYPE,
                  "the types must be all f32, all f64, or i8 or u8 with a c of i8, u8 or i32", a, b,
                  c);
  }
  if (a->ndim < 2 || b->ndim < 2 || c->ndim != larger(a->ndim, b->ndim)) {
    return refuse(POLYOPS_ERROR_SHAPE,
                  "a and b need two or more dimensions, and c as many as the longer", a, b, c);
  }
  const Layout of_a(*a), of_b(*b), of_c(*c);
  if (const char* mistake = shape_mistake(of_a, of_b, of_c, c->ndim)) {
    return refuse(POLYOPS_ERROR_SHAPE, mistake, a, b, c);
  }
  p.m = of_c.length(1);
  p.n = of_c.length(0);
  p.k = of_a.length(0);
  if (int error = apply_options(options, {*c, {0, UINTPTR_MAX}}, p)) return error;
  if (is_empty(*c)) return POLYOPS_OK;
  if (polyops_tensor_overlap(a, c)) return refuse(POLYOPS_ERROR_OVERLAP, "c overlaps a", a, b, c);
  if (polyops_tensor_overlap(b, c)) return refuse(POLYOPS_ERROR_OVERLAP, "c overlaps b", a, b, c);

  p.a = of_a.matrix<const char>();
  p.b = of_b.matrix<const char>();
  p.c = of_c.matrix<char>();
  Batch batch;
  find_batch(of_a, of_b, of_c, c->ndim, p, batch);
  return run(context, b, options.b_key, p);
}

// A small matrix that is plainly right. The full checks would take longer than its product.
struct PlainMatrix {
  [[gnu::always_inline]] bool read(const DLTensor* tensor) {
    if (!tensor || tensor->ndim != 2 || !tensor->shape || !tensor->data) return false;
    if (std::memcmp(&tensor->device.device_type, &kCpu, sizeof kCpu) != 0) return false;
    if (tensor->dtype.lanes != 1) return false;
    type = type_of(*tensor);
    const auto height = static_cast<uint64_t>(tensor->shape[0]),
               width = static_cast<uint64_t>(tensor->shape[1]);
    const uint64_t row = tensor->strides ? static_cast<uint64_t>(tensor->strides[0]) : width;
    const uint64_t column = tensor->strides ? static_cast<uint64_t>(tensor->strides[1]) : 1;
    if (((height - 1) | (width - 1) | row | column | tensor->byte_offset) >= 8192) return false;
    const Index size = tensor->dtype.bits / 8;
    rows = static_cast<Index>(height);
    columns = static_cast<Index>(width);
    matrix = {static_cast<char*>(tensor->data) + tensor->byte_offset,
              static_cast<Index>(row) * size, static_cast<Index>(column) * size};
    bounds.begin = reinterpret_cast<uintptr_t>(matrix.data);
    bounds.end = bounds.begin + static_cast<uintptr_t>((rows - 1) * matrix.row +
                                                       (columns - 1) * matrix.column + size);
    has_separate_rows = column == 1 && row >= width;
    return (bounds.begin & static_cast<uintptr_t>(size - 1)) == 0;
  }

  static constexpr DLDeviceType kCpu = kDLCPU;
  Type type;
  Index rows, columns;
  Output matrix;
  Bounds bounds;
  bool has_separate_rows;
};

int matmul(polyops_context* context, const DLTensor* a, const DLTensor* b, DLTensor* c,
           const polyops_matmul_options& options) {
  PlainMatrix of_a, of_b, of_c;
  const bool is_plain = of_a.read(a) && of_b.read(b) && of_c.read(c) && of_c.has_separate_rows &&
                        types_agree(of_a.type, of_b.type, of_c.type) && of_a.columns == of_b.rows &&
                        of_a.rows == of_c.rows && of_b.columns == of_c.columns &&
                        of_a.bounds.lies_apart_from(of_c.bounds) &&
                        of_b.bounds.lies_apart_from(of_c.bounds);
  if (!is_plain) return checked_matmul(context, a, b, c, options);
  Product p = plain_product(of_a.type, of_b.type, of_c.type);
  p.m = of_c.rows;
  p.n = of_c.columns;
  p.k = of_a.columns;
  p.a = {of_a.matrix.data, of_a.matrix.row, of_a.matrix.column};
  p.b = {of_b.matrix.data, of_b.matrix.row, of_b.matrix.column};
  p.c = of_c.matrix;
  if (int error = apply_options(options, {*c, of_c.bounds}, p)) return error;
  return run(context, b, options.b_key, p);
}

}  // namespace
}  // namespace polyops::gemm

int polyops_matmul(polyops_context* context, const DLTensor* a, const DLTensor* b, DLTensor* c,
                   const polyops_matmul_options* options) {
  static constexpr polyops_matmul_options kPlain{};
  return polyops::gemm::matmul(context, a, b, c, options ? *options : kPlain);
}
