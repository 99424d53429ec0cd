// Turn a kernel's crash, and the host's touch of device memory, into messages.
#include "../core/memory.h"
#include "cpu.h"

#include <signal.h>
#include <stdatomic.h>

enum { SIGNAL_STACK_BYTES = 256 << 10 };

static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
static struct sigaction previous[NSIG];
static _Thread_local const fircg_launch *running;

static _Atomic bool is_in_library;
static _Atomic uint64_t works_ended;

// The first read in a guard by the work that is running.
static const void *_Atomic stray_address;
static const fircg_kernel *stray_kernel;
static fircg_location stray_launch;

// Real kernels load a neighbour or a padded tile and drop it, which a card does not notice.
// OpenBLAS reads as far as a vector's step past its end.
static bool excuse_read(const void *address) {
  static _Thread_local const void *last_address;
  static _Thread_local uint64_t last_work;
  bool is_write = address == last_address && works_ended == last_work; // for it has faulted again
  if (!(running || is_in_library) || is_write || !fircg_cpu_open_guards(address))
    return false;
  last_address = address;
  last_work = works_ended;
  if (atomic_compare_exchange_strong(&stray_address, &(const void *){NULL}, address) && running) {
    stray_kernel = running->kernel;
    stray_launch = running->where;
  }
  return true;
}

void fircg_cpu_enter_library(void) { is_in_library = true; }

void fircg_cpu_end_work(void) {
  is_in_library = false;
  if (!stray_address)
    return;
  fircg_cpu_close_guards();
  fircg_cpu_program *program = stray_kernel ? stray_kernel->state : NULL;
  if (program && !program->has_strayed) {
    program->has_strayed = true;
    fircg_report(stray_launch, "warning", "kernel '%s' read %s; -fsanitize=device finds the line",
                 stray_kernel->name, fircg_describe_address(stray_address).text);
  }
  stray_address = NULL;
  stray_kernel = NULL;
  works_ended++;
}

static _Noreturn void blame_kernel(int number, const void *address) {
  const char *name = running->kernel->name;
  if (number == SIGFPE)
    fircg_fail(running->where, "kernel '%s' divided an integer by zero", name);
  if (number == SIGILL || number == SIGTRAP)
    fircg_fail(running->where, "kernel '%s' ran into a trap", name);
  fircg_require_peer_access(running->where, fircg_cpu_resident_card(), address,
                            "kernel '%s' touched", name);
  if (fircg_cpu_reserves(address))
    fircg_fail(running->where, "kernel '%s' touched %s", name,
               fircg_describe_address(address).text);
  fircg_fail(running->where, "kernel '%s' touched the illegal address %p, or overran its stack",
             name, address);
}

static _Noreturn void blame_host(const void *address) {
  const fircg_allocation *allocation = fircg_find_allocation(address);
  fircg_fail(allocation ? allocation->allocated_at : (fircg_location){0},
             "host code touched %s; only kernels and transfers can reach device memory",
             fircg_describe_address(address).text);
}

// Faults that are ours come from compiled Fortran or from memcpy, and never from inside malloc or
// stdio, so it is safe to print and to flush Fortran's units.
static void on_fault(int number, siginfo_t *info, void *context) {
  bool is_fault = info->si_code > 0; // and not sent by a process
  if (is_fault && number == SIGSEGV && excuse_read(info->si_addr))
    return;
  if (is_fault && running)
    blame_kernel(number, info->si_addr);
  if (is_fault && number == SIGSEGV && fircg_cpu_reserves(info->si_addr))
    blame_host(info->si_addr);
  const struct sigaction *before = &previous[number];
  if (before->sa_handler == SIG_DFL || before->sa_handler == SIG_IGN) {
    sigaction(number, before, NULL);
    raise(number);
  } else if (before->sa_flags & SA_SIGINFO) {
    before->sa_sigaction(number, info, context);
  } else {
    before->sa_handler(number);
  }
}

void fircg_cpu_catch_faults(void) {
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (size_t i = 0; i < FIRCG_COUNT_OF(signals); i++)
    sigaction(signals[i], &action, &previous[signals[i]]);
}

// The handler cannot run on a stack that has just overflowed.
static void provide_signal_stack(void) {
  static _Thread_local bool provided;
  stack_t stack;
  if (provided || sigaltstack(NULL, &stack))
    return;
  provided = true;
  if (stack.ss_flags & SS_DISABLE)
    sigaltstack(&(stack_t){.ss_sp = fircg_cpu_thread_memory(SIGNAL_STACK_BYTES),
                           .ss_size = SIGNAL_STACK_BYTES},
                NULL);
}

void fircg_cpu_blame(const fircg_launch *launch) {
  provide_signal_stack();
  running = launch;
}

void fircg_cpu_stopping(void) { fircg_begin_exit(); }

void fircg_failed_check(const char *file, int line, const char *format, const int64_t *numbers,
                        int count) {
  fircg_report_check((fircg_location){file, line}, format, numbers, (size_t)count,
                     running ? running->kernel->name : NULL);
}
