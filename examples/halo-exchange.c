// Heat diffusion on a plate whose rows are partitioned among MPI ranks. Each rank keeps its rows on
// its own GPU and exchanges only the halo rows, while it computes the interior.
// Build: OMPI_CC=loopgrid-cc mpicc -O2 halo-exchange.c -o halo-exchange
// Usage: mpirun -n RANKS halo-exchange [SIDE [STEPS]]
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { edgeQueue, interiorQueue };

static void relaxRows(int n, int first, int end, double *next, const double *u,
                      [[maybe_unused]] int queue) {
#pragma acc parallel loop present(next, u) async(queue)
  for (int y = first; y < end; y++)
    for (int x = 1; x < n - 1; x++) {
      const int p = y * n + x;
      next[p] = 0.25 * (u[p - 1] + u[p + 1] + u[p - n] + u[p + n]);
    }
}

// Sends row `from` to rank `target`, and receives row `to` from rank `source`.
static void exchangeRow(int n, double *u, int from, int target, int to, int source) {
#pragma acc update self(u[from * n : n]) async(edgeQueue)
#pragma acc wait(edgeQueue)
  MPI_Sendrecv(u + (size_t)from * n, n, MPI_DOUBLE, target, 0, u + (size_t)to * n, n, MPI_DOUBLE,
               source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma acc update device(u[to * n : n]) async(edgeQueue) if (source != MPI_PROC_NULL)
}

int main(int argc, char **argv) {
  int rank = 0, ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int n = argc > 1 ? strtol(argv[1], NULL, 10) : 1024,
            steps = argc > 2 ? strtol(argv[2], NULL, 10) : 1000;
  if (n < ranks) {
    fprintf(stderr, "the plate needs a row for each rank\n");
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
            below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;

  // Rows 1 to `rows` are this rank's own. The plate's top edge is held at 100 degrees.
  const int rows = n * (rank + 1) / ranks - n * rank / ranks;
  const size_t size = (size_t)(rows + 2) * n;
  double *u = calloc(size, sizeof *u), *next = calloc(size, sizeof *next);
  for (int x = 0; rank == 0 && x < n; x++)
    u[x] = next[x] = 100;

  double heat = 0;
#pragma acc data copyin(u[0 : size], next[0 : size])
  {
    for (int step = 0; step < steps; step++) {
      relaxRows(n, 2, rows, next, u, interiorQueue);
      relaxRows(n, 1, 2, next, u, edgeQueue);
      relaxRows(n, rows, rows + 1, next, u, edgeQueue);
      exchangeRow(n, next, 1, above, rows + 1, below);
      exchangeRow(n, next, rows, below, 0, above);
#pragma acc wait
      double *old = u;
      u = next;
      next = old;
    }
#pragma acc parallel loop reduction(+ : heat)
    for (size_t p = n; p < size - n; p++)
      heat += u[p];
  }

  double total = 0;
  MPI_Reduce(&heat, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0)
    printf("the mean temperature is %g\n", total / n / n);
  free(u);
  free(next);
  MPI_Finalize();
}
