#include <polyisa/testing/process.h>

#include <fcntl.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#ifdef _WIN32
#include <io.h>
#include <process.h>
#include <windows.h>
#else
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" char** environ;
#endif

namespace polyisa::testing {
namespace {

struct Pipe {
  Pipe() {
    int ends[2];
#ifdef _WIN32
    const int status = _pipe(ends, 1 << 16, _O_BINARY);
#else
    const int status = pipe(ends);
#endif
    if (status != 0) throw std::system_error(errno, std::generic_category(), "pipe");
    from = ends[0];
    to = ends[1];
  }

  int from;
  int to;
};

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

#ifdef _WIN32

intptr_t launch(const char* program, std::vector<std::string> words, const char* variable,
                const char* value) {
  words.insert(words.begin(), '"' + std::string(program) + '"');
  _putenv_s(variable, value);
  return _spawnvp(_P_NOWAIT, program, pointers_to(words).data());
}

#else

intptr_t launch(const char* program, std::vector<std::string> words, const char* variable,
                const char* value) {
  words.insert(words.begin(), program);
  // QEMU's user mode does not follow exec.
  if (const char* launcher = std::getenv("POLYISA_TEST_LAUNCHER"); launcher && *launcher) {
    words.insert(words.begin(), {"sh", "-c", "exec " + std::string(launcher) + " \"$@\"", "sh"});
  }
  setenv(variable, value, 1);
  std::signal(SIGPIPE, SIG_IGN);
  pid_t id;
  const int error =
      posix_spawnp(&id, words[0].c_str(), nullptr, nullptr, pointers_to(words).data(), environ);
  return error == 0 ? id : -1;
}

#endif

}  // namespace

Channel::Channel(int from, int to)
    : from_(fdopen(from, "rb")), to_(fdopen(to, "wb")), is_open_(from_ && to_) {}

Channel::~Channel() {
  if (from_) std::fclose(from_);
  if (to_) std::fclose(to_);
}

void Channel::send_bytes(const void* bytes, size_t size) {
  is_open_ = is_open_ && (size == 0 || std::fwrite(bytes, size, 1, to_) == 1);
}

void Channel::receive_bytes(void* bytes, size_t size) {
  is_open_ = is_open_ && (size == 0 || std::fread(bytes, size, 1, from_) == 1);
}

void Channel::flush() { is_open_ = is_open_ && std::fflush(to_) == 0; }

Child spawn(const char* program, std::vector<std::string> arguments, const char* variable,
            const char* value) {
  Pipe down, up;
  arguments.push_back(std::to_string(down.from));
  arguments.push_back(std::to_string(up.to));
  // A child that held the parent's ends would never see them close.
#ifdef _WIN32
  for (const int end : {down.to, up.from}) {
    SetHandleInformation(reinterpret_cast<HANDLE>(_get_osfhandle(end)), HANDLE_FLAG_INHERIT, 0);
  }
#else
  for (const int end : {down.to, up.from}) fcntl(end, F_SETFD, FD_CLOEXEC);
#endif
  const intptr_t id = launch(program, std::move(arguments), variable, value);
  close(down.from);
  close(up.to);
  return {id, up.from, down.to};
}

bool reap(const Child& child) {
  if (child.id == -1) return false;
  int status = 0;
#ifdef _WIN32
  _cwait(&status, child.id, 0);
  return true;
#else
  waitpid(static_cast<pid_t>(child.id), &status, 0);
  constexpr int kCannotExecute = 127;
  return !WIFEXITED(status) || WEXITSTATUS(status) != kCannotExecute;
#endif
}

}  // namespace polyisa::testing
