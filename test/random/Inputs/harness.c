// Runs random nests twice on the same memory, serially and through Loopgrid, and compares.
//
// The serial build reports each load and store here. That gives the run's footprint, and shows
// whether the run is valid: well defined, exact in floating point, short, and free of dependences
// in loops asserted to be independent. Every page outside the footprint is unreadable.
//
// Each line of the input is a run: `NEST SEED OPTIONS SIZE... ARRAYS`, and then for each array
// `FILL WIDTH PARAMETER TARGET BUFFER OFFSET`. The results go to stderr, in order with the trace.
// An optional argument limits the CPU time of each run through Loopgrid, in seconds.
#include "nests.h"

#include "check.h"

#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

/// The bits of OPTIONS.
enum { ProtectUnwrittenBuffers = 1, StartIncrementThread = 2 };
enum { PageBytes = 4096, BufferBytes = 1 << 23, MaxAccesses = 700000, MaxSteps = 20000000 };
/// The distance between buffers, which no subscript spans, even after wrapping by 2^32.
static const size_t bufferSpacing = ((size_t)1 << 35) + (size_t)2 * BufferBytes;

typedef struct {
  char fill;
  long width, parameter;
  long begin, end;         ///< the byte range that was accessed
  long firstPage, endPage; ///< the byte range that is initialized
  char *expected;
  long target; ///< the index of the array that its pointers point into
  bool isWritten;
} Buffer;

static char *arena;
static Buffer buffers[MaxArrays];
static Input input;
static int seed;
static bool isSerialRun;
static long accessCount, loadsAndStores;
static sigjmp_buf discardTarget;
static const char *discardReason;

/// Timestamps count iterations. `firstRead` holds, for each open independent loop, the timestamp of
/// each byte's first read in that loop; `written` holds that of its last write.
static uint32_t timestamp = 1, loopStart[MaxLoopDepth], iterationStart[MaxLoopDepth];
static uint32_t *written, *firstRead[MaxLoopDepth];
static int loopDepth;

static char *getBase(const Buffer *buffer) { return arena + (buffer - buffers) * bufferSpacing; }

static void discardRun(const char *reason) {
  discardReason = reason;
  siglongjmp(discardTarget, 1);
}

static void handleTrap(int signal) {
  (void)signal;
  discardRun("undefined");
}

void discardUnspecifiedRun(void) { discardRun("unspecified"); }

void beginRounding(void) {
  if (fetestexcept(FE_INEXACT))
    discardRun("inexact");
}
void endRounding(void) { feclearexcept(FE_INEXACT); }

static int getSalt(const Buffer *buffer) { return seed + (int)(buffer - buffers); }
static bool holdsReals(const Buffer *buffer) {
  return buffer->fill == 'f' || buffer->fill == 's' || buffer->fill == 'e';
}

static long getTargetAddress(const Buffer *buffer, long elementIndex) {
  return (long)input.array[buffer->target] + elementIndex * buffers[buffer->target].width;
}

/// Word `wordIndex` of an array of `std::vector` ('v'), `std::span` ('c') or `std::list` ('l').
/// `parameter` is the rows' minimum length or, if negative, their maximum length negated.
static long getContainerWord(const Buffer *buffer, long wordIndex) {
  const long wordCount = buffer->fill == 'c' ? 2 : 3;
  const long field = (wordIndex % wordCount + wordCount) % wordCount;
  const long row = (wordIndex - field) / wordCount, pitch = labs(buffer->parameter);
  const int salt = getSalt(buffer);
  long length = pitch + 1 + pseudoRandomValue(row, salt, 2);
  if (buffer->parameter < 0)
    length =
        pseudoRandomValue(row, salt + 1, 5) == 0 ? 0 : pseudoRandomValue(row, salt, (int)pitch + 1);
  const long begin = row * (pitch + 2);
  if (buffer->fill == 'v')
    return getTargetAddress(buffer, begin + (field == 0 ? 0 : length));
  if (field == wordCount - 1)
    return length;
  const bool isEmptyList = buffer->fill == 'l' && length == 0;
  return isEmptyList ? (long)getBase(buffer) + BufferBytes / 2 + row * wordCount * buffer->width
                     : getTargetAddress(buffer, begin);
}

static long getIntegerValue(const Buffer *buffer, long index) {
  const int salt = getSalt(buffer);
  switch (buffer->fill) {
  case 'k': // keys, which repeat
    return pseudoRandomValue(index, salt, (int)buffer->parameter);
  case 'p': // a permutation
    return index ^ (salt & 15);
  case 'o': // the offsets of rows, a few of which may be long
    return 3 * index + pseudoRandomValue(index, salt, 4) + index / 13 * buffer->parameter;
  case 'r': // pointers to rows
    return getTargetAddress(buffer, index * buffer->parameter);
  case 'n': // as 'q', with null pointers
  case 'q': // pointers to the element with the same index, or to one shortly after it
    if (buffer->fill == 'n' && pseudoRandomValue(index, salt + 1, 4) == 0)
      return 0;
    return getTargetAddress(buffer,
                            index + maxLong(pseudoRandomValue(index, salt, 8) - 4, 0) * (salt % 3));
  case 'v':
  case 'c':
  case 'l':
    return getContainerWord(buffer, index);
  default:
    return pseudoRandomValue(index, salt, 10) + buffer->parameter;
  }
}

/// 'f' has small integers. 's' adds negative ones, both zeros, infinities and NaNs, in proportions
/// that depend on the seed. 'e' also has doubles that no float equals.
static double getRealValue(const Buffer *buffer, long index) {
  const int salt = getSalt(buffer);
  double value = (double)getIntegerValue(buffer, index);
  if (buffer->fill == 'f')
    return value;
  static const int specialPeriods[] = {1 << 30, 1 << 30, 1 << 30, 1000, 200, 30, 5, 1};
  static const double specials[] = {NAN, INFINITY, -INFINITY};
  if (pseudoRandomValue(index, salt + 1,
                        specialPeriods[pseudoRandomValue(0, salt, ARRAY_SIZE(specialPeriods))]) ==
      0)
    return specials[pseudoRandomValue(index, salt + 2,
                                      1 + pseudoRandomValue(1, salt, ARRAY_SIZE(specials)))];
  if (buffer->fill == 'e' && buffer->width == sizeof(double) && value != 0)
    value += 0x1p-26 * pseudoRandomValue(index, salt + 3, 3);
  const int signMode =
      value == 0 ? 2 : pseudoRandomValue(2, salt, 3); // positive, negative or either
  return (signMode == 2 ? pseudoRandomValue(index, salt + 4, 2) : signMode) ? -value : value;
}

static void storeReal(const Buffer *buffer, char *element, double value) {
  if (buffer->width == sizeof(float))
    *(float *)element = (float)value;
  else
    *(double *)element = value;
}

static void fillRange(const Buffer *buffer, long begin, long end) {
  long index = (begin - BufferBytes / 2) / maxLong(buffer->width, 1);
  for (long position = begin; position < end; position += buffer->width, index++) {
    if (holdsReals(buffer)) {
      storeReal(buffer, getBase(buffer) + position, getRealValue(buffer, index));
    } else {
      const long value = getIntegerValue(buffer, index);
      memcpy(getBase(buffer) + position, &value, buffer->width);
    }
  }
}

static void initializePages(const Buffer *buffer, long begin, long end) {
  if (begin < end) {
    mprotect(getBase(buffer) + begin, end - begin, PROT_READ | PROT_WRITE);
    fillRange(buffer, begin, end);
  }
}

static void extendFootprint(Buffer *buffer, long begin, long end) {
  if (begin < BufferBytes / 4 || end > BufferBytes * 3L / 4)
    discardRun("large");
  if (buffer->begin == buffer->end) {
    buffer->begin = buffer->end = begin;
    buffer->firstPage = buffer->endPage = begin / PageBytes * PageBytes;
  }
  buffer->begin = minLong(buffer->begin, begin);
  buffer->end = maxLong(buffer->end, end);
  const long firstPage = buffer->begin / PageBytes * PageBytes;
  const long endPage = (buffer->end + PageBytes - 1) / PageBytes * PageBytes;
  initializePages(buffer, firstPage, buffer->firstPage);
  initializePages(buffer, buffer->endPage, endPage);
  buffer->firstPage = firstPage;
  buffer->endPage = endPage;
}

void enterIndependentLoop(void) {
  loopStart[loopDepth] = iterationStart[loopDepth] = ++timestamp;
  loopDepth++;
}
void beginIteration(void) { iterationStart[loopDepth - 1] = ++timestamp; }
void exitIndependentLoop(void) { loopDepth--; }

static void checkIndependence(size_t position, bool isWrite) {
  for (int level = 0; level < loopDepth; level++) {
    uint32_t *read = &firstRead[level][position];
    const uint32_t start = loopStart[level];
    const uint32_t earlier = iterationStart[level] - start;
    if (written[position] - start < earlier || (isWrite && *read - start < earlier))
      discardRun("dependent");
    if (!isWrite && *read < start)
      *read = timestamp;
  }
  if (isWrite && loopDepth > 0)
    written[position] = timestamp;
}

static void recordAccess(const char *address, int bytes, bool isWrite) {
  // Both builds share one copy of each C++ inline function, which is the instrumented one.
  if (!isSerialRun)
    return;
  if (++loadsAndStores > MaxSteps)
    discardRun("long");
  const size_t position = (uintptr_t)address - (uintptr_t)arena;
  if (position >= MaxArrays * bufferSpacing)
    return;
  if (++accessCount > MaxAccesses)
    discardRun("long");
  Buffer *buffer = &buffers[position / bufferSpacing];
  const long offset = (long)(position % bufferSpacing);
  if (buffer->width == 0)
    discardRun("large");
  if (offset < buffer->begin || offset + bytes > buffer->end)
    extendFootprint(buffer, offset, offset + bytes);
  buffer->isWritten |= isWrite;
  if (buffer->fill != 'a') // updated atomically
    checkIndependence(position / bufferSpacing * BufferBytes + offset, isWrite);
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): Clang's names.
#define HOOKS(bytes)                                                                               \
  void __sanitizer_cov_load##bytes(const char *address) { recordAccess(address, bytes, false); }   \
  void __sanitizer_cov_store##bytes(const char *address) { recordAccess(address, bytes, true); }
HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

static double loadNumber(const Buffer *buffer, const char *element) {
  if (holdsReals(buffer))
    return buffer->width == sizeof(float) ? *(const float *)element : *(const double *)element;
  long value = 0;
  memcpy(&value, element, buffer->width);
  return (double)value;
}

void incrementElement(int arrayIndex, int elementIndex) {
  const Buffer *buffer = &buffers[arrayIndex];
  char *element = (char *)input.array[arrayIndex] + elementIndex * buffer->width;
  recordAccess(element, (int)buffer->width, true);
  if (holdsReals(buffer))
    storeReal(buffer, element, loadNumber(buffer, element) + 1);
  else
    ++*element;
}

int incrementRequest;

/// Returns when `incrementRequest` is negative.
static void *serveIncrementRequests(void *unused) {
  for (int request; (request = __atomic_load_n(&incrementRequest, __ATOMIC_SEQ_CST)) >= 0;) {
    if (request > 0) {
      incrementElement(request % MaxArrays, request / MaxArrays);
      __atomic_store_n(&incrementRequest, 0, __ATOMIC_SEQ_CST);
    }
    usleep(100);
  }
  return unused;
}

/// Discards the run if it rounded. A sum that is exact in the serial order is exact in any order,
/// if it stays well below the type's precision limit.
static void checkExactness(void) {
  beginRounding();
  for (const Buffer *buffer = buffers; buffer < buffers + MaxArrays; buffer++) {
    const double limit = buffer->width == sizeof(float) || buffer->fill == 'e' ? 0x1p22 : 0x1p50;
    for (long position = buffer->begin; holdsReals(buffer) && position < buffer->end;
         position += buffer->width) {
      const double value = loadNumber(buffer, getBase(buffer) + position);
      if (isfinite(value) && fabs(value) > limit)
        discardRun("inexact");
    }
  }
}

/// Resets the state outside the buffers that a nest may change, such as swapped vectors.
static void resetState(void) {
  signgam = 0;
  for (int i = 0; i < MaxArrays; i++) {
    input.vector[i][0] = input.array[i];
    input.vector[i][1] = input.vector[i][2] = (void *)((uintptr_t)input.array[i] + ViewBytes);
  }
}

static bool runSerially(Nest *nest) {
  static const int traps[] = {SIGILL, SIGTRAP, SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
  for (int i = 0; i < ARRAY_SIZE(traps); i++)
    signal(traps[i], handleTrap);
  accessCount = loadsAndStores = loopDepth = 0;
  discardReason = NULL;
  resetState();
  isSerialRun = true;
  if (sigsetjmp(discardTarget, 1) == 0) {
    feclearexcept(FE_ALL_EXCEPT);
    nest(&input);
    checkExactness();
  }
  isSerialRun = false;
  for (int i = 0; i < ARRAY_SIZE(traps); i++)
    signal(traps[i], SIG_DFL);
  return discardReason == NULL;
}

static void runTested(Nest *nest, long options, long timeoutSeconds) {
  for (const Buffer *buffer = buffers; buffer < buffers + MaxArrays; buffer++)
    if ((options & ProtectUnwrittenBuffers) && !buffer->isWritten && buffer->endPage != 0)
      mprotect(getBase(buffer) + buffer->firstPage, buffer->endPage - buffer->firstPage, PROT_READ);
  pthread_t incrementThread = 0;
  incrementRequest = 0;
  if (options & StartIncrementThread)
    pthread_create(&incrementThread, NULL, serveIncrementRequests, NULL);
  resetState();
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = timeoutSeconds}, NULL);
  nest(&input);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
  if (options & StartIncrementThread) {
    __atomic_store_n(&incrementRequest, -1, __ATOMIC_SEQ_CST);
    pthread_join(incrementThread, NULL);
  }
}

/// Moves a prefix of the output since the last call into `text`, and returns the output's size.
static long takeOutput(char text[static PageBytes]) {
  fflush(stdout);
  const long size = lseek(STDOUT_FILENO, 0, SEEK_CUR);
  text[maxLong(pread(STDOUT_FILENO, text, minLong(size, PageBytes - 1), 0), 0)] = '\0';
  for (char *newline = text; (newline = strchr(newline, '\n'));)
    *newline = '|';
  lseek(STDOUT_FILENO, 0, SEEK_SET);
  return size;
}

static void saveAndRefill(Buffer *buffer) {
  const size_t bytes = buffer->endPage - buffer->firstPage;
  buffer->expected = memcpy(malloc(bytes + 1), getBase(buffer) + buffer->firstPage, bytes);
  fillRange(buffer, buffer->firstPage, buffer->endPage);
}

static bool matchesExpected(const Buffer *buffer) {
  const char *actualBytes = getBase(buffer) + buffer->firstPage;
  const long bytes = buffer->endPage - buffer->firstPage;
  // The stores to a 'u' buffer depend on whether operations fuse.
  if (buffer->fill == 'u' || memcmp(actualBytes, buffer->expected, bytes) == 0)
    return true;
  for (long position = 0; position < bytes; position += buffer->width) {
    const double actual = loadNumber(buffer, actualBytes + position);
    const double expected = loadNumber(buffer, buffer->expected + position);
    if (memcmp(actualBytes + position, buffer->expected + position, buffer->width) != 0 &&
        !(isnan(actual) && isnan(expected))) {
      fprintf(stderr, "differs: element %ld of buffer %td is %.17g, and serially %.17g\n",
              (buffer->firstPage + position - BufferBytes / 2) / buffer->width, buffer - buffers,
              actual, expected);
      return false;
    }
  }
  return true;
}

static long readNumber(void) {
  char word[32];
  if (scanf("%31s", word) != 1)
    exit(0);
  return word[0] >= 'a' ? word[0] : strtol(word, NULL, 10);
}

static void executeRun(long timeoutSeconds) {
  const long nest = readNumber();
  seed = (int)readNumber();
  const long options = readNumber();
  for (int i = 0; i < SizeCount; i++)
    input.size[i] = readNumber();
  const long arrayCount = readNumber();
  const Buffer *backingBuffers[MaxArrays];
  for (int i = 0; i < arrayCount; i++) {
    buffers[i].fill = (char)readNumber();
    buffers[i].width = readNumber();
    buffers[i].parameter = readNumber();
    buffers[i].target = readNumber();
    backingBuffers[i] = &buffers[readNumber()];
    input.array[i] = getBase(backingBuffers[i]) + BufferBytes / 2 + readNumber() * buffers[i].width;
  }

  char expectedOutput[PageBytes], actualOutput[PageBytes];
  const bool isValid = runSerially(serialNests[nest]);
  const long expectedSize = takeOutput(expectedOutput);
  if (!isValid) {
    fprintf(stderr, "invalid: %s\n", discardReason);
    return;
  }
  for (int i = 0; i < arrayCount; i++) {
    const long first =
        getBase(backingBuffers[i]) + backingBuffers[i]->begin - (char *)input.array[i];
    input.count[i] = (backingBuffers[i]->end - backingBuffers[i]->begin) / buffers[i].width;
    input.first[i] = input.count[i] == 0 ? 0 : first / buffers[i].width;
    saveAndRefill(&buffers[i]);
  }
  runTested(testedNests[nest], options, timeoutSeconds);
  if (takeOutput(actualOutput) != expectedSize || strcmp(actualOutput, expectedOutput) != 0) {
    fprintf(stderr, "differs: the output is '%s', and serially '%s'\n", actualOutput,
            expectedOutput);
    return;
  }
  for (int i = 0; i < arrayCount; i++)
    if (!matchesExpected(&buffers[i]))
      return;
  fprintf(stderr, "agrees: %ld accesses\n", accessCount);
}

static void *reserveMemory(size_t bytes, int protection) {
  return mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

int main(int argc, char **argv) {
  FILE *outputFile = tmpfile();
  if (outputFile == NULL || dup2(fileno(outputFile), STDOUT_FILENO) < 0) {
    perror("cannot redirect stdout to a temporary file");
    return 1;
  }
  input.mainThread = pthread_self();
  const size_t bytes = (size_t)MaxArrays * BufferBytes;
  arena = reserveMemory(MaxArrays * bufferSpacing, PROT_NONE);
  written = reserveMemory(bytes * sizeof *written, PROT_READ | PROT_WRITE);
  for (int level = 0; level < MaxLoopDepth; level++)
    firstRead[level] = reserveMemory(bytes * sizeof *written, PROT_READ | PROT_WRITE);
  for (;;) {
    executeRun(argc > 1 ? strtol(argv[1], NULL, 10) : 0);
    for (Buffer *buffer = buffers; buffer < buffers + MaxArrays; buffer++) {
      if (buffer->endPage != 0)
        mprotect(getBase(buffer), BufferBytes, PROT_NONE);
      free(buffer->expected);
      *buffer = (Buffer){0};
    }
  }
}
