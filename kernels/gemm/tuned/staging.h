// Tiles write contiguous rows. Any other c of floats is summed in the scratch memory, a piece at a
// time, and copied once all its terms are in.

#ifndef POLYOPS_GEMM_TUNED_STAGING_H_
#define POLYOPS_GEMM_TUNED_STAGING_H_

#include "../parts.h"
#include "blocking.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Each piece packs its operands anew, but must leave them room in the second cache.
constexpr Index kMostStagedRows = 4 * kStrip, kMostStagedBytes = 128 * 1024;

template <class Step>
class Staging {
 public:
  POLYISA_INLINE explicit Staging(const Product& p) : adds_to_c_(p.beta != 0) {
    if (!kIsFloat<Step> || p.c.column == kSize) return;
    height_ = even_piece(p.m, kMostStagedRows, kStrip);
    width_ = even_piece(p.n, kMostStagedBytes / kSize / height_, 12 * Step::kColumns);
    row_bytes_ = packed_stride(width_ * kSize);
  }

  // 0 if c needs none.
  POLYISA_INLINE Index bytes() const { return height_ * row_bytes_; }

  // `product.cover(part, to)` must sum a part into a matrix that begins at its first element.
  template <class Blocked>
  POLYISA_INLINE void run(const Blocked& product, const Part& whole, char* stage) const {
    for (Index row = whole.rows.begin; row < whole.rows.end; row += height_) {
      for (Index column = whole.columns.begin; column < whole.columns.end; column += width_) {
        Part piece = whole;
        piece.rows = {row, smaller(row + height_, whole.rows.end)};
        piece.columns = {column, smaller(column + width_, whole.columns.end)};
        const Output c = from(whole.item.c, row, column);
        const Index rows = piece.rows.length(), columns = piece.columns.length();
        if (adds_to_c_)
          copy_to_rows<Sum>({c.data, c.row, c.column}, rows, columns, stage, row_bytes_);
        product.cover(piece, {stage, row_bytes_, kSize});
        scatter_from_rows<Sum>(stage, row_bytes_, rows, columns, c);
      }
    }
  }

 private:
  using Sum = typename Step::Sum;
  static constexpr Index kSize = sizeof(Sum);

  bool adds_to_c_;
  Index height_ = 0, width_ = 0, row_bytes_ = 0;
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_STAGING_H_
