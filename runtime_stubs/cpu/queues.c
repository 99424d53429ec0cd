// Streams and events. Work runs as late as CUDA's rules allow, so a missing wait always shows.
//
// The thread that waits does the work. While it runs a kernel, others may queue more, and run
// transfers. What is already running they wait for.
#include "cpu.h"

#include <fenv.h>
#include <stdlib.h>

// Beyond this many queued operations the oldest run, which keeps memory flat.
enum { MOST_QUEUED = 4096 };

// A place in a stream, from one recording of an event.
typedef struct {
  fircg_stream *stream; // null once the stream has got there
  uint64_t order, nanoseconds;
  int references;
} mark;

typedef struct operation {
  struct operation *next;
  uint64_t order; // among all streams
  bool is_taken;  // by the thread that will run it
  fircg_cpu_work kind;
  void (*run)(void *data); // null for a mark
  void *ticket;            // the watcher's
  mark *reached, *awaited;
  _Alignas(FIRCG_CPU_ALIGNMENT) char data[];
} operation;

struct fircg_stream {
  operation *first, *last;
  int card;
  bool blocking; // it is ordered with its card's default stream
  bool destroyed;
  fircg_stream *next;
};

struct fircg_event {
  mark *mark; // null until it is recorded
  int card;
};

const fircg_cpu_watcher *fircg_cpu_watching;

static fircg_stream default_streams[FIRCG_MAX_DEVICES], *streams;
static uint64_t operations_made;
static size_t queued;
static int threads_at_work; // No stream is freed while there are any.
static bool is_kernel_running;

static fircg_stream *default_of(int card) {
  default_streams[card].card = card;
  return &default_streams[card];
}

static fircg_stream *or_default(fircg_stream *stream) {
  return stream ? stream : default_of(fircg_cpu_current());
}

static bool is_default(const fircg_stream *stream) {
  return stream == &default_streams[stream->card];
}

static void drop_mark(mark *old) {
  if (old && !--old->references)
    free(old);
}

// A card never traps, whatever the host asks for. The workers start in here, and inherit that.
static bool run_without_traps(operation *next) {
  fenv_t of_host;
  feholdexcept(&of_host);
  next->run(next->data);
  return !fesetenv(&of_host);
}

static void perform(void *queued_work) {
  operation *next = queued_work;
  int card = fircg_cpu_current();
  switch (next->kind) {
  case FIRCG_CPU_KERNEL:
    fircg_cpu_unlock_memory(fircg_cpu_reach_of(card));
    is_kernel_running = true;
    FIRCG_UNLOCKED(run_without_traps(next));
    is_kernel_running = false;
    fircg_cpu_end_work();
    break;
  case FIRCG_CPU_LIBRARY:
    fircg_cpu_unlock_for_all_threads(fircg_cpu_reach_of(card));
    fircg_cpu_enter_library();
    run_without_traps(next);
    fircg_cpu_end_work();
    break;
  case FIRCG_CPU_TRANSFER:
    next->run(next->data);
    break;
  }
}

static void run_work(operation *next, int card) {
  while (is_kernel_running &&
         (next->kind != FIRCG_CPU_TRANSFER || card != fircg_cpu_resident_card()))
    fircg_await_change();
  fircg_cpu_make_resident(card);
  FIRCG_ON_CARD(card);
  if (fircg_cpu_watching)
    fircg_cpu_watching->run(next->ticket, perform, next);
  else
    perform(next);
}

static void run_through(fircg_stream *stream, uint64_t order);

static void run(operation *next, int card) {
  if (next->run)
    run_work(next, card);
  if (next->awaited && next->awaited->stream)
    run_through(next->awaited->stream, next->awaited->order);
  if (next->reached) {
    next->reached->stream = NULL;
    next->reached->nanoseconds = fircg_cpu_clock();
  }
  drop_mark(next->reached ?: next->awaited);
}

// A card's default stream and its blocking streams wait for each other's earlier work.
static void run_predecessors(fircg_stream *stream, uint64_t order) {
  if (stream->blocking)
    run_through(default_of(stream->card), order);
  else if (is_default(stream))
    for (fircg_stream *other = streams; other; other = other->next)
      if (other->blocking && other->card == stream->card)
        run_through(other, order);
}

// An operation waits only for older ones, so no thread waits for what it has taken itself.
static void run_through(fircg_stream *stream, uint64_t order) {
  for (operation *next; (next = stream->first) && next->order <= order;) {
    if (next->is_taken) {
      fircg_await_change();
      continue;
    }
    next->is_taken = true;
    run_predecessors(stream, next->order - 1);
    run(next, stream->card);
    stream->first = next->next;
    queued--;
    free(next);
    fircg_announce_change();
  }
}

static void free_finished_streams(void) {
  for (fircg_stream **link = &streams, *stream; !threads_at_work && (stream = *link);)
    if (stream->destroyed && !stream->first) {
      *link = stream->next;
      free(stream);
    } else {
      link = &stream->next;
    }
}

static int end_work(void) {
  threads_at_work--;
  fircg_cpu_lock_memory(is_kernel_running);
  free_finished_streams();
  return FIRCG_SUCCESS;
}

// Run a stream's work up to `order`.
static int catch_up(fircg_stream *stream, uint64_t order) {
  threads_at_work++;
  run_through(stream, order);
  if (is_default(stream))
    run_predecessors(stream, order);
  return end_work();
}

// The same for all streams of a card, or with a negative number of all cards.
static int catch_up_card(int card, uint64_t order) {
  threads_at_work++;
  for (int each = 0; each < fircg_cpu_card_count(); each++)
    if (card < 0 || each == card)
      run_through(default_of(each), order);
  for (fircg_stream *stream = streams; stream; stream = stream->next)
    if (card < 0 || stream->card == card)
      run_through(stream, order);
  return end_work();
}

static operation *append(fircg_stream *stream, size_t data_bytes) {
  // To run work may mean to wait for another thread, and so to give the lock up.
  if (queued >= MOST_QUEUED && !fircg_keeps_lock())
    catch_up_card(-1, operations_made - MOST_QUEUED / 2);
  operation *added = fircg_new(sizeof *added + data_bytes);
  added->order = ++operations_made;
  stream = or_default(stream);
  *(stream->first ? &stream->last->next : &stream->first) = added;
  queued++;
  return stream->last = added;
}

void *fircg_cpu_queue(fircg_stream *stream, fircg_cpu_work kind, void (*call)(void *data),
                      size_t bytes) {
  operation *added = append(stream, bytes);
  added->kind = kind;
  added->run = call;
  added->ticket = fircg_cpu_watching ? fircg_cpu_watching->queue(stream, kind) : NULL;
  return added->data;
}

void fircg_cpu_finish(void) { catch_up_card(-1, operations_made); }

int fircg_cpu_synchronize(void) {
  return queued ? catch_up_card(fircg_cpu_current(), operations_made) : FIRCG_SUCCESS;
}

int fircg_cpu_stream_create(unsigned flags, int priority, fircg_stream **stream) {
  (void)priority;
  *stream = fircg_new(sizeof **stream);
  **stream = (fircg_stream){.card = fircg_cpu_current(),
                            .blocking = !(flags & FIRCG_STREAM_NON_BLOCKING),
                            .next = streams};
  streams = *stream;
  return FIRCG_SUCCESS;
}

int fircg_cpu_stream_destroy(fircg_stream *stream) {
  stream->destroyed = true;
  free_finished_streams();
  return FIRCG_SUCCESS;
}

// Whether work that was added to the stream now would have to wait.
static bool is_busy(const fircg_stream *stream) {
  if (stream->blocking && default_of(stream->card)->first)
    return true;
  for (const fircg_stream *other = streams; other && is_default(stream); other = other->next)
    if (other->blocking && other->card == stream->card && other->first)
      return true;
  return stream->first;
}

int fircg_cpu_stream_synchronize(fircg_stream *stream) {
  stream = or_default(stream);
  return is_busy(stream) ? catch_up(stream, operations_made) : FIRCG_SUCCESS;
}

// A program that polls must see the work unfinished once, and finished in the end.
int fircg_cpu_stream_query(fircg_stream *stream) {
  stream = or_default(stream);
  if (is_default(stream) ? !is_busy(stream) : !stream->first)
    return FIRCG_SUCCESS;
  if (!is_kernel_running) // Then another thread is at work, and a query must not wait for that.
    catch_up(stream, operations_made);
  return FIRCG_NOT_READY;
}

int fircg_cpu_stream_wait(fircg_stream *stream, fircg_event *event) {
  mark *goal = event->mark;
  if (goal && goal->stream) {
    goal->references++;
    append(stream, 0)->awaited = goal;
  }
  return FIRCG_SUCCESS;
}

int fircg_cpu_event_create(unsigned flags, fircg_event **event) {
  (void)flags;
  *event = fircg_new(sizeof **event);
  (*event)->card = fircg_cpu_current();
  return FIRCG_SUCCESS;
}

int fircg_cpu_event_destroy(fircg_event *event) {
  drop_mark(event->mark);
  free(event);
  return FIRCG_SUCCESS;
}

int fircg_cpu_event_record(fircg_event *event, fircg_stream *stream) {
  stream = or_default(stream);
  if (stream->card != event->card)
    return FIRCG_INVALID_HANDLE;
  mark *place = fircg_new(sizeof *place);
  if (is_busy(stream)) {
    operation *added = append(stream, 0);
    *(added->reached = place) = (mark){stream, added->order, 0, 2};
  } else {
    *place = (mark){NULL, 0, fircg_cpu_clock(), 1};
  }
  drop_mark(event->mark);
  event->mark = place;
  return FIRCG_SUCCESS;
}

static bool is_pending(const fircg_event *event) { return event->mark && event->mark->stream; }

int fircg_cpu_event_synchronize(fircg_event *event) {
  return is_pending(event) ? catch_up(event->mark->stream, event->mark->order) : FIRCG_SUCCESS;
}

int fircg_cpu_event_query(fircg_event *event) {
  int status = is_pending(event) ? FIRCG_NOT_READY : FIRCG_SUCCESS;
  if (!is_kernel_running && !fircg_keeps_lock())
    fircg_cpu_event_synchronize(event);
  return status;
}

int fircg_cpu_event_elapsed(fircg_event *start, fircg_event *end, float *milliseconds) {
  if (!start->mark || !end->mark || start->card != end->card)
    return FIRCG_INVALID_HANDLE;
  if (fircg_cpu_event_query(start) | fircg_cpu_event_query(end))
    return FIRCG_NOT_READY;
  *milliseconds = (float)(int64_t)(end->mark->nanoseconds - start->mark->nanoseconds) * 1e-6f;
  return FIRCG_SUCCESS;
}
