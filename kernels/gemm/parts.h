// Cuts a product into parts for the context's threads.

#ifndef POLYOPS_GEMM_PARTS_H_
#define POLYOPS_GEMM_PARTS_H_

#include "product.h"

namespace polyops::gemm {

struct Span {
  Index begin, end;

  [[gnu::always_inline]] Index length() const { return end - begin; }
};

struct Part {
  Item item;
  Span rows, columns;
  char* scratch;
};

// A part reads a strip of a and a strip of b, so beyond one for each thread they are kept large.
constexpr Index kLeastSpareSide = 256;

// Storing a vector of c takes as long as so many multiply-adds.
constexpr Index kStepsOfStoring = 4;

// What there is to do for each product of a batch. No element may depend on where the cuts fall.
struct Work {
  Index rows, columns;
  Index row_unit, column_unit;  // Parts are multiples of these.
  double steps;                 // About how many vector multiply-adds it is worth.
  Index scratch_bytes;          // For each thread; a multiple of 64.
  void (*run)(const void* plan, const Part& part);
  const void* plan;
  Index least_spare_rows = kLeastSpareSide, least_spare_columns = kLeastSpareSide;
};

// False, with nothing run, if there is no scratch memory.
bool run_in_parts(const Product& product, const Work& work);

// Makes sure that a later run which needs so much for each thread will get it.
bool reserve_scratch(const Product& product, Index bytes_each);

// Gives back what those two took.
inline void release_scratch(const Product& product) {
  if (char* data = product.scratch->data) polyops_context_release_scratch(product.context, data);
}

}  // namespace polyops::gemm

#endif  // POLYOPS_GEMM_PARTS_H_
