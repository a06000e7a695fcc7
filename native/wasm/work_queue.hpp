#pragma once

namespace qsim {

bool hasThreads();

/// For when a thread's worker turns out not to start. It runs the tasks that were waiting for one.
void doWithoutThreads();

}  // namespace qsim
