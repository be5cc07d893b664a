// Another run of this program, and the pipes to it.

#ifndef POLYISA_TESTING_PROCESS_H_
#define POLYISA_TESTING_PROCESS_H_

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

namespace polyisa::testing {

// One end of a pair of pipes. After a failure, nothing more is sent or received.
class Channel {
 public:
  Channel(int from, int to);
  Channel(const Channel&) = delete;
  ~Channel();

  bool is_open() const { return is_open_; }

  void send_bytes(const void* bytes, size_t size);
  void receive_bytes(void* bytes, size_t size);
  void flush();

  // A string, or a vector of bytes.
  template <class Sequence>
  void send(const Sequence& sequence) {
    const size_t size = sequence.size();
    send_bytes(&size, sizeof size);
    send_bytes(sequence.data(), size);
  }

  template <class Sequence>
  void receive(Sequence& sequence) {
    size_t size = 0;
    receive_bytes(&size, sizeof size);
    if (!is_open_) return;
    sequence.resize(size);
    receive_bytes(sequence.data(), size);
  }

 private:
  std::FILE* from_;
  std::FILE* to_;
  bool is_open_;
};

struct Child {
  intptr_t id;
  int from;
  int to;
};

// The child's last two arguments are the descriptors that it reads from and writes to.
Child spawn(const char* program, std::vector<std::string> arguments, const char* variable,
            const char* value);

// Waits for the child to end, and gives false if the system could not execute the program.
bool reap(const Child& child);

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_PROCESS_H_
