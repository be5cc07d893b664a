#include "parts.h"

namespace polyops::gemm {
namespace {

// A few microseconds: less would not pay for handing it to another thread.
constexpr double kLeastStepsPerPart = 16384;
// More parts than threads, so that a slow core takes fewer.
constexpr Index kPartsPerThread = 4;

// A length in nearly equal pieces.
struct Cut {
  Index length, unit, least_spare;
  Index count = 1;

  Index units() const { return divide_up(length, unit); }

  // How long the pieces would be after one more cut, beside the least that a spare part should be.
  double room() const {
    return count < units()
               ? static_cast<double>(length) / static_cast<double>((count + 1) * least_spare)
               : 0;
  }

  // By what factor one more cut would raise the time of all the threads together. They wait for the
  // longest piece, and each piece reads the other operand anew.
  double waste() const {
    const Index rereading = least_spare / 128;
    const auto time = [&](Index pieces) {
      const Index longest = smaller(divide_up(units(), pieces) * unit, length);
      return static_cast<double>(pieces * (longest + rereading));
    };
    return time(count + 1) / time(count);
  }

  Span piece(Index index) const {
    const Index each = units() / count, longer = units() % count;
    const Index begin = (index * each + smaller(index, longer)) * unit;
    return {begin, smaller(begin + (each + (index < longer)) * unit, length)};
  }
};

// Cuts until the parts are a multiple of the threads, or all they are worth. Spare parts come from
// the roomier side.
void cut_matrix(Cut& rows, Cut& columns, Index items, Index threads, Index most) {
  for (;;) {
    const Index parts = items * rows.count * columns.count;
    const bool is_needed = parts < threads && rows.room() != 0 && columns.room() != 0;
    const bool cuts_rows =
        is_needed ? rows.waste() <= columns.waste() : rows.room() > columns.room();
    Cut& cut = cuts_rows ? rows : columns;
    const Index more = parts / cut.count * (cut.count + 1);
    if (cut.room() == 0 || (parts >= threads && more > most)) return;
    if (parts % threads == 0 && cut.room() < 1) return;
    ++cut.count;
  }
}

bool hold_scratch(const Product& product, Index bytes_each, Index threads) {
  HeldScratch& held = *product.scratch;
  size_t bytes = 0;
  if (__builtin_mul_overflow(bytes_each, threads, &bytes)) return false;
  if (bytes <= held.bytes) return true;
  release_scratch(product);
  held.data = static_cast<char*>(polyops_context_scratch(product.context, bytes));
  held.bytes = held.data ? bytes : 0;
  return held.data != nullptr;
}

[[gnu::noinline]] bool run_on_threads(const Product& product, const Work& work, Index threads,
                                      Index most) {
  if (!hold_scratch(product, work.scratch_bytes, threads)) return false;
  const Index items = count_of(product);
  Cut batch{items, 1, 1, smaller(items, most)};
  Cut rows{work.rows, work.row_unit, work.least_spare_rows};
  Cut columns{work.columns, work.column_unit, work.least_spare_columns};
  cut_matrix(rows, columns, batch.count, threads, most);
  // Parts that run together lie above each other: side by side, they would share lines of c.
  const auto run = [&](size_t task, int thread) {
    const auto index = static_cast<Index>(task);
    const Span some = batch.piece(index / columns.count / rows.count);
    for (Index item = some.begin; item < some.end; ++item) {
      work.run(work.plan, {item_of(product, item), rows.piece(index % rows.count),
                           columns.piece(index / rows.count % columns.count),
                           product.scratch->data + thread * work.scratch_bytes});
    }
  };
  polyops_context_parallel_for(product.context,
                               static_cast<size_t>(batch.count * rows.count * columns.count),
                               static_cast<int>(threads), run);
  return true;
}

}  // namespace

bool reserve_scratch(const Product& product, Index bytes_each) {
  const int threads = product.context ? polyops_context_max_threads(product.context) : 1;
  return hold_scratch(product, bytes_each, threads);
}

bool run_in_parts(const Product& product, const Work& work) {
  const double worth = work.steps * static_cast<double>(count_of(product)) / kLeastStepsPerPart;
  if (worth >= 2 && product.context) {
    const Index allowed = polyops_context_max_threads(product.context);
    const Index limit = allowed * kPartsPerThread;
    const Index most = worth < static_cast<double>(limit) ? static_cast<Index>(worth) : limit;
    const Index threads = smaller(allowed, most);
    if (threads > 1) return run_on_threads(product, work, threads, most / threads * threads);
  }
  if (!hold_scratch(product, work.scratch_bytes, 1)) return false;
  for (Index item = 0; item < count_of(product); ++item) {
    work.run(work.plan,
             {item_of(product, item), {0, work.rows}, {0, work.columns}, product.scratch->data});
  }
  return true;
}

}  // namespace polyops::gemm
