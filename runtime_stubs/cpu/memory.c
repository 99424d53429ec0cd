// The CPU device's memory. Device memory is out of the host's reach except while the device works.
//
// A protection key does that for each thread at no cost. Without one, the pages' protection
// changes. So it does for several cards, whose kernels must not reach each other's memory.
#define _GNU_SOURCE
#include "../core/ranges.h"
#include "cpu.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  ALIGNMENT = 256, // as cudaMalloc's
  CLASS_COUNT = 10,
  LARGEST_SLOT = ALIGNMENT << (CLASS_COUNT - 1),
  CHUNK_BYTES = 1 << 20,
  GUARD_BYTES = 1 << 20,
  QUARANTINE = 16,
};

// A mapping: usable bytes between two guards, for one large allocation or slots for small ones.
typedef struct region {
  fircg_range range;
  char *start;
  size_t usable;
  int card;
  struct region *next, **link; // `link` is null once it has been freed
  _Atomic bool are_guards_open;
} region;

// Free slots of one size. The oldest goes first, so that a stale pointer stays stale for long.
typedef struct free_slot {
  char *address;
  struct free_slot *next;
} free_slot;

typedef struct {
  free_slot *first, *last;
} slot_list;

static slot_list classes[FIRCG_MAX_DEVICES][CLASS_COUNT];
static fircg_ranges reserved;
static region *regions, *quarantine[QUARANTINE];
static size_t page_bytes, total, used, quarantined;
static int key = -1;
static uint64_t unlocked_cards;
static bool key_lifted;
static fircg_range unlocked[8];
static size_t unlocked_count;

void fircg_cpu_open_memory(void) {
  page_bytes = (size_t)sysconf(_SC_PAGESIZE);
  total = (size_t)sysconf(_SC_PHYS_PAGES) * page_bytes;
#ifdef PKEY_DISABLE_ACCESS
  key = fircg_cpu_card_count() > 1 ? -1 : pkey_alloc(0, PKEY_DISABLE_ACCESS);
#endif
}

#ifdef PKEY_DISABLE_ACCESS
static void set_key(bool allowed) { pkey_set(key, allowed ? 0 : PKEY_DISABLE_ACCESS); }
static int protect_with_key(void *start, size_t bytes) {
  return pkey_mprotect(start, bytes, PROT_READ | PROT_WRITE, key_lifted ? 0 : key);
}
#else
static void set_key(bool allowed) { (void)allowed; }
static int protect_with_key(void *start, size_t bytes) { return (void)start, (void)bytes, -1; }
#endif

void fircg_cpu_admit_worker(void) {
  if (key >= 0)
    set_key(true);
}

static void protect(char *start, size_t bytes, int access) {
  if (mprotect(start, bytes, access))
    fircg_fail(fircg_here, "out of host memory: cannot change the protection of device memory");
}

// Undo fircg_cpu_unlock_bytes, except where a whole card is unlocked.
static void lock_bytes(void) {
  for (; unlocked_count; unlocked_count--) {
    fircg_range pages = unlocked[unlocked_count - 1];
    const region *home = fircg_ranges_find(&reserved, pages.start, 1);
    if (!(unlocked_cards >> home->card & 1))
      protect(pages.start, pages.size, PROT_NONE);
  }
}

static void protect_all_but(uint64_t cards) {
  uint64_t changed = cards ^ unlocked_cards;
  for (region *each = regions; each && changed && key < 0; each = each->next)
    if (changed >> each->card & 1)
      protect(each->start, each->usable,
              cards >> each->card & 1 ? PROT_READ | PROT_WRITE : PROT_NONE);
  unlocked_cards = cards;
  lock_bytes();
}

void fircg_cpu_unlock_memory(uint64_t cards) {
  fircg_cpu_admit_worker();
  protect_all_but(cards);
}

static void lift_key(bool lifted) {
  if (key < 0 || key_lifted == lifted)
    return;
  key_lifted = lifted;
  for (region *each = regions; each; each = each->next)
    if (protect_with_key(each->start, each->usable))
      fircg_fail(fircg_here, "out of host memory: cannot change the protection of device memory");
}

// Only a thread itself can take a key, so the pages must do without it.
void fircg_cpu_unlock_for_all_threads(uint64_t cards) {
  fircg_cpu_unlock_memory(cards);
  lift_key(true);
}

static bool protect_guards(const region *owner, int access) {
  return !mprotect(owner->range.start, GUARD_BYTES, access) &&
         !mprotect(owner->start + owner->usable, GUARD_BYTES, access);
}

bool fircg_cpu_open_guards(const void *address) {
  region *owner = fircg_ranges_find(&reserved, address, 1);
  if (!owner || !owner->link || (uintptr_t)address - (uintptr_t)owner->start < owner->usable)
    return false;
  owner->are_guards_open = true;
  return protect_guards(owner, PROT_READ);
}

void fircg_cpu_close_guards(void) {
  for (region *each = regions; each; each = each->next)
    if (each->are_guards_open)
      each->are_guards_open = !protect_guards(each, PROT_NONE);
}

// A change of protection costs as much as the pages that it covers, and most transfers are small.
void fircg_cpu_unlock_bytes(const void *start, size_t bytes) {
  if (key >= 0 || unlocked_cards == UINT64_MAX || unlocked_count == FIRCG_COUNT_OF(unlocked)) {
    fircg_cpu_unlock_memory(UINT64_MAX);
  } else if (fircg_cpu_reserves(start)) {
    size_t before = (uintptr_t)start % page_bytes;
    fircg_range pages = unlocked[unlocked_count++] =
        (fircg_range){(char *)start - before, before + bytes};
    protect(pages.start, pages.size, PROT_READ | PROT_WRITE);
  }
}

void fircg_cpu_lock_memory(bool is_in_use) {
  lift_key(false);
  if (key >= 0)
    set_key(false);
  protect_all_but(is_in_use ? unlocked_cards : 0);
}

static void unmap(region *old) {
  munmap(old->range.start, old->range.size);
  fircg_ranges_remove(&reserved, &old->range);
  free(old);
}

static void empty_quarantine(void) {
  for (int i = 0; i < QUARANTINE; i++) {
    if (quarantine[i])
      unmap(quarantine[i]);
    quarantine[i] = NULL;
  }
}

// The key's protection is what charges the memory, so without one we make that request too.
static bool commit(char *start, size_t bytes) {
  if (key >= 0)
    return !protect_with_key(start, bytes);
  return !mprotect(start, bytes, PROT_READ | PROT_WRITE) &&
         (unlocked_cards >> fircg_cpu_current() & 1 || !mprotect(start, bytes, PROT_NONE));
}

static char *map(size_t bytes) {
  size_t usable = (bytes + page_bytes - 1) & -page_bytes, size = usable + 2 * GUARD_BYTES;
  char *whole = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (whole == MAP_FAILED) {
    empty_quarantine();
    whole = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  }
  if (whole == MAP_FAILED)
    return NULL;
  char *start = whole + GUARD_BYTES;
  if (!commit(start, usable)) {
    munmap(whole, size);
    return NULL;
  }
  madvise(start, usable, MADV_HUGEPAGE);
  region *added = fircg_new(sizeof *added);
  *added = (region){{whole, size}, start, usable, fircg_cpu_current(), regions, &regions, false};
  if (regions)
    regions->link = &added->next;
  regions = added;
  fircg_ranges_add(&reserved, &added->range);
  return start;
}

// Give the pages back, but keep the addresses for a while, so that a use after the free faults.
static void retire(region *old) {
  lock_bytes();
  if ((*old->link = old->next))
    old->next->link = old->link;
  old->link = NULL;
  fircg_range whole = old->range;
  mmap(whole.start, whole.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  region **place = &quarantine[quarantined++ % QUARANTINE];
  if (*place)
    unmap(*place);
  *place = old;
}

// A slot is twice what is asked, so that running off one allocation does not land in the next.
static int class_of(size_t bytes) {
  int size_class = 0;
  while ((size_t)ALIGNMENT << size_class < 2 * bytes)
    size_class++;
  return size_class;
}

static void add_slot(slot_list *list, char *address) {
  free_slot *slot = fircg_new(sizeof *slot);
  slot->address = address;
  *(list->first ? &list->last->next : &list->first) = slot;
  list->last = slot;
}

static char *take_slot(int size_class) {
  slot_list *list = &classes[fircg_cpu_current()][size_class];
  char *chunk = list->first ? NULL : map(CHUNK_BYTES);
  for (size_t offset = 0; chunk && offset < CHUNK_BYTES; offset += (size_t)ALIGNMENT << size_class)
    add_slot(list, chunk + offset);
  free_slot *slot = list->first;
  if (!slot)
    return NULL;
  char *address = slot->address;
  list->first = slot->next;
  free(slot);
  return address;
}

static bool is_small(size_t bytes) { return bytes <= LARGEST_SLOT / 2; }

// Arrays that all start at a page boundary would fight for the same cache sets.
static char *map_large(size_t bytes) {
  static size_t count;
  size_t offset = count++ * 5 % 16 * ALIGNMENT;
  char *start = map(offset + bytes);
  return start ? start + offset : NULL;
}

// The C library maps a large block by itself, so a kernel's read beside it would find no page.
static size_t margin_for(size_t bytes) { return is_small(bytes) ? 0 : GUARD_BYTES; }

static char *allocate_on_host(size_t bytes) {
  void *block;
  size_t margin = margin_for(bytes);
  return posix_memalign(&block, ALIGNMENT, bytes + 2 * margin) ? NULL : (char *)block + margin;
}

int fircg_cpu_allocate(fircg_memory_kind kind, size_t bytes, void **address) {
  if (bytes > total - used)
    return FIRCG_OUT_OF_MEMORY;
  if (kind == FIRCG_DEVICE)
    *address = is_small(bytes) ? take_slot(class_of(bytes)) : map_large(bytes);
  else
    *address = allocate_on_host(bytes);
  if (!*address)
    return FIRCG_OUT_OF_MEMORY;
  used += bytes;
  return FIRCG_SUCCESS;
}

int fircg_cpu_release(fircg_memory_kind kind, void *address, size_t bytes) {
  used -= bytes;
  region *home = fircg_ranges_find(&reserved, address, 1);
  if (kind != FIRCG_DEVICE)
    free((char *)address - margin_for(bytes));
  else if (is_small(bytes))
    add_slot(&classes[home->card][class_of(bytes)], address);
  else
    retire(home);
  return FIRCG_SUCCESS;
}

int fircg_cpu_memory_info(size_t *free_bytes, size_t *total_bytes) {
  *free_bytes = total - used;
  *total_bytes = total;
  return FIRCG_SUCCESS;
}

bool fircg_cpu_reserves(const void *address) { return fircg_ranges_find(&reserved, address, 1); }
