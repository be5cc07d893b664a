// Sends consecutive tiles of an output past the caches.
//
// Only whole lines are streamed, since a part of one costs a read of the rest. So the ragged end of
// each tile waits in the buffer for the start of the next.

#ifndef POLYISA_TENSOR_STREAMER_H_
#define POLYISA_TENSOR_STREAMER_H_

#include <polyisa/tensor/variant.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

namespace polyisa::tensor {
namespace {

inline void prefetch(uintptr_t address, size_t bytes) {
  for (size_t at = 0; at < bytes; at += kLineBytes) {
    __builtin_prefetch(reinterpret_cast<const void*>(address + at));
  }
}

class Streamer {
 public:
  // `buffer` starts a line, and has two to spare.
  void open(char* buffer, char* output) {
    buffer_ = buffer;
    skipped_ = waiting_ = reinterpret_cast<uintptr_t>(output) % kLineBytes;
    line_ = output - waiting_;
  }

  // Where the next tile goes.
  char* tile() const { return buffer_ + waiting_; }

  // `ahead` is the address of an input that will soon be needed, or 0.
  void send(size_t bytes, uintptr_t ahead, const Movers& movers) {
    waiting_ += bytes;
    const size_t lines = waiting_ / kLineBytes * kLineBytes;
    if (lines == 0) return;
    size_t done = 0;
    if (skipped_ != 0) {
      memcpy(line_ + skipped_, buffer_ + skipped_, kLineBytes - skipped_);
      done = kLineBytes;
      skipped_ = 0;
    }
    movers.stream(line_ + done, buffer_ + done, lines - done,
                  ahead != 0 ? ahead : reinterpret_cast<uintptr_t>(buffer_));
    memcpy(buffer_, buffer_ + lines, kLineBytes);
    line_ += lines;
    waiting_ -= lines;
  }

  // The movers' fence must follow.
  void close() const { memcpy(line_ + skipped_, buffer_ + skipped_, waiting_ - skipped_); }

 private:
  char* buffer_;
  char* line_;      // The output's line that the buffer starts with.
  size_t waiting_;  // The bytes of it that are done.
  size_t skipped_;  // Those of them that are not ours, in the first line.
};

}  // namespace
}  // namespace polyisa::tensor

#endif  // POLYISA_TENSOR_STREAMER_H_
