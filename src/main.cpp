#include <csignal>
#include <cstdio>
#include <cstring>
#include <iostream>

#include "src/cli/command_line.h"
#include "src/cli/input_notes.h"
#include "src/format/terminal.h"

int main(int argc, char** argv) {
  using tezlens::Error;
  // A closed pipe ends the program quietly; a file size limit is reported as a failed write.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int code = tezlens::RunCommandLine(argc, argv);
    if (!std::cout.flush() || std::fflush(stdout) != 0) {
      throw Error("cannot write the results", std::strerror(errno), "check where stdout goes");
    }
    return code;
  } catch (const Error& error) {
    tezlens::PrintError(error);
    return tezlens::ExitCodeOf(error);
  } catch (const std::exception& error) {
    tezlens::PrintError(
        Error("stopped unexpectedly", error.what(), "report this, with the command and its input"));
    return tezlens::kExitIo;
  }
}
