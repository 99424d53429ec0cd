// What the parts of the CPU device share.
#ifndef FIRCG_CPU_H
#define FIRCG_CPU_H

#include "../include/cpu_abi.h"
#include "../core/runtime.h"

#include <pthread.h>

enum { FIRCG_CPU_ALIGNMENT = 16 }; // of queued data
enum { FIRCG_CPU_SHARED = 48 << 10, FIRCG_CPU_MOST_SHARED = 163 << 10 };

#define FOR_EACH_LANE(lane, lanes)                                                                 \
  for (uint32_t left_##lane = (lanes), lane;                                                       \
       left_##lane && (lane = (uint32_t)__builtin_ctz(left_##lane), true);                         \
       left_##lane &= left_##lane - 1)

// What `fircg_kernel.state` points to.
typedef struct {
  const fircg_cpu_kernel *code;
  fircg_cpu_entry *run;
  bool needs_fibers, prints;
  int most_dynamic_shared, carveout;
  double thread_nanoseconds; // what a thread cost in the last launch, or 0
  bool has_strayed; // the user has been told that it reads outside an allocation
} fircg_cpu_program;

// A launch whose blocks are being handed out.
typedef struct {
  const fircg_launch *launch;
  uint64_t block_count, share;
  _Atomic uint64_t next_block;
  bool holds_output;
} fircg_cpu_job;

// device.c: how many blocks of this launch the whole device has room for.
int fircg_cpu_resident_blocks(const fircg_launch *launch);

// cards.c. Most are entries of the device's table.
void fircg_cpu_open_cards(void);
int fircg_cpu_card_count(void);
int fircg_cpu_current(void);
void fircg_cpu_select(int ordinal);
uint64_t fircg_cpu_opened(void);
int fircg_cpu_set_peer_access(int peer, bool is_on);
int fircg_cpu_set_limit(int limit, size_t value);
int fircg_cpu_get_limit(int limit, size_t *value);
int fircg_cpu_variable_address(fircg_variable *variable, void **address);
// The card whose values the module variables hold, and a way to change it.
int fircg_cpu_resident_card(void);
void fircg_cpu_make_resident(int ordinal);
// A bit for each card whose memory this one's kernels may use.
uint64_t fircg_cpu_reach_of(int ordinal);

// memory.c
void fircg_cpu_open_memory(void);
int fircg_cpu_allocate(fircg_memory_kind kind, size_t bytes, void **address);
int fircg_cpu_release(fircg_memory_kind kind, void *address, size_t bytes);
int fircg_cpu_memory_info(size_t *free_bytes, size_t *total_bytes);
bool fircg_cpu_reserves(const void *address);
// Let this thread touch these bytes, or the memory of these cards, until it locks the memory again.
// While another thread runs a kernel, locking only takes this thread's key away.
void fircg_cpu_unlock_bytes(const void *start, size_t bytes);
void fircg_cpu_unlock_memory(uint64_t cards);
void fircg_cpu_lock_memory(bool is_in_use);
// The same for threads that are not ours, such as those of the host's BLAS.
void fircg_cpu_unlock_for_all_threads(uint64_t cards);
// If the address lies in a guard beside live memory, that memory's guards read as zeros until they
// are closed. A signal handler may open them.
bool fircg_cpu_open_guards(const void *address);
void fircg_cpu_close_guards(void);
// Let this thread touch device memory whenever another has unlocked it.
void fircg_cpu_admit_worker(void);

// faults.c
void fircg_cpu_catch_faults(void);
// Say which launch this thread is running, or null.
void fircg_cpu_blame(const fircg_launch *launch);
// A kernel, and a call of the host's libraries, may read beside an allocation until it has ended.
void fircg_cpu_enter_library(void);
void fircg_cpu_end_work(void);

// work.c: what goes into the queues.
int fircg_cpu_copy(const fircg_copy *copy, fircg_stream *stream);
int fircg_cpu_copy_section(const fircg_section *to, const fircg_section *from,
                           fircg_stream *stream);
int fircg_cpu_fill(const fircg_section *to, const void *value, fircg_stream *stream);
int fircg_cpu_fold(const fircg_fold *fold, fircg_stream *stream);
int fircg_cpu_release_in_order(void *address, size_t bytes, fircg_stream *stream);
void fircg_cpu_queue_launch(const fircg_launch *launch);
// A library's work, which runs with a copy of `data`.
void fircg_cpu_queue_call(fircg_stream *stream, void (*call)(void *data), const void *data,
                          size_t bytes);

// queues.c

typedef enum {
  FIRCG_CPU_KERNEL,  // It runs without the runtime's lock.
  FIRCG_CPU_LIBRARY, // It may use threads of its own.
  FIRCG_CPU_TRANSFER,
} fircg_cpu_work;

// What the sanitizer must hear of the device's work.
typedef struct {
  // Returns a ticket for work that joins a stream. `run` must call `perform(operation)`.
  void *(*queue)(fircg_stream *stream, fircg_cpu_work kind);
  void (*run)(void *ticket, void (*perform)(void *operation), void *operation);
  bool (*may_share)(void); // whether several cores may run the launch
  // These come from the core that runs the block.
  void (*open_barrier)(void);
  void (*pass_grid)(bool has_waited);
  void (*exchange)(uint32_t warp, uint32_t lanes, bool is_whole);
} fircg_cpu_watcher;

extern const fircg_cpu_watcher *fircg_cpu_watching; // null without the sanitizer

// Queue a call of `run`, and return its data, which are zeros, for the caller to fill in.
void *fircg_cpu_queue(fircg_stream *stream, fircg_cpu_work kind, void (*run)(void *data),
                      size_t bytes);
// Run all work of all cards.
void fircg_cpu_finish(void);
int fircg_cpu_synchronize(void);
int fircg_cpu_stream_create(unsigned flags, int priority, fircg_stream **stream);
int fircg_cpu_stream_destroy(fircg_stream *stream);
int fircg_cpu_stream_synchronize(fircg_stream *stream);
int fircg_cpu_stream_query(fircg_stream *stream);
int fircg_cpu_stream_wait(fircg_stream *stream, fircg_event *event);
int fircg_cpu_event_create(unsigned flags, fircg_event **event);
int fircg_cpu_event_destroy(fircg_event *event);
int fircg_cpu_event_record(fircg_event *event, fircg_stream *stream);
int fircg_cpu_event_synchronize(fircg_event *event);
int fircg_cpu_event_query(fircg_event *event);
int fircg_cpu_event_elapsed(fircg_event *start, fircg_event *end, float *milliseconds);

// workers.c
int fircg_cpu_core_count(void);
void fircg_cpu_run_grid(const fircg_launch *launch);
// Run blocks until none is left to start. Return how many.
uint64_t fircg_cpu_take_shares(fircg_cpu_job *job);
bool fircg_cpu_start_thread(pthread_t *thread, void *(*start)(void *));

// turns.c, for kernels with fibers. Between the beginning and the end, each core takes turns.
void fircg_cpu_begin_turns(fircg_cpu_job *job);
uint64_t fircg_cpu_take_turns(void);
void fircg_cpu_end_turns(void);
// Let other blocks run. `was_idle` says that this one has done nothing but wait in its turn.
void fircg_cpu_end_turn(bool was_idle);
// Each block of a cooperative launch calls these: at the grid's barrier, and at its end.
void fircg_cpu_wait_for_grid(void);
void fircg_cpu_leave_grid(void);

// block.c: run each thread of a block as a fiber.
void fircg_cpu_run_fibers(const fircg_launch *launch, const fircg_cpu_thread *block);

// Return memory of the calling thread's own, which is freed when the thread ends.
void *fircg_cpu_thread_memory(size_t bytes);

#endif
