// Inner reductions other than a plain sum: argmin and argmax, and reductions over several loops.
// RUN: %execute %s -O2
#include "check.h"
#include "shapes.h"

void findRowMaxima(int rows, int columns, int *indices, const float *a) {
#pragma loopgrid // expect: parallel variant=row-teams
  for (int i = 0; i < rows; i++) {
    float best = 3;
    int first = -1, last = -1;
    for (int j = 0; j < columns; j++) {
      if (a[i * columns + j] > best)
        best = a[i * columns + j], first = j;
      if (a[i * columns + j] == 2)
        last = j;
    }
    indices[i] = first * 10000 + last * 10 + (int)best;
  }
}

void findColumnMinima(int rows, int columns, int *indices, const float *a) {
#pragma loopgrid // expect: parallel variant=column-teams
  for (int j = 0; j < columns; j++) {
    float best = 100;
    int last = -1;
    for (int i = 0; i < rows; i++)
      if (a[i * columns + j] <= best)
        best = a[i * columns + j], last = i;
    indices[j] = last;
  }
}

void sumChannels(int images, int channels, int pixels, int *totals, const float *a) {
#pragma loopgrid // expect: parallel variant=row-teams
  for (int c = 0; c < channels; c++) {
    float sum = c, largest = 0;
    for (int image = 0; image < images; image++)
      for (int p = 0; p < pixels; p++) {
        const float value = a[(image * channels + c) * pixels + p];
        sum += value;
        largest = value + image > largest ? value + image : largest;
      }
    totals[c] = sum * 7 + largest;
  }
}

void findNearestCenters(int points, int centers, int depth, int *label, const float *a,
                        const float *b) {
#pragma loopgrid // expect: parallel variant=row-teams
  for (int i = 0; i < points; i++) {
    float best = 1e9F;
    int bestIndex = -1;
    for (int c = 0; c < centers; c++) {
      float distance = 0;
      for (int k = 0; k < depth; k++)
        distance += (a[i * depth + k] - b[c * depth + k]) * (a[i * depth + k] - b[c * depth + k]);
      if (distance < best)
        best = distance, bestIndex = c;
    }
    label[i] = bestIndex;
  }
}

/// No thread of a team may observe its leader's store to `flags[i]`.
void fillFlagged(int rows, int columns, int *flags, float *a) {
#pragma loopgrid // expect: parallel variant=row-teams
  for (int i = 0; i < rows; i++) {
    const int flag = flags[i] % 2;
    if (flag)
      for (int j = 0; j < columns; j++)
        a[i * columns + j] += 1;
    flags[i] = !flag;
  }
}

int main(void) {
  DEFINE_ARRAY(float, a, 4 * maxElements, 1);
  DEFINE_ARRAY(float, b, maxElements, 2);
  DEFINE_ARRAY(int, results, maxElements, 3);
  for (int s = 0; s < ARRAY_SIZE(shapes); s++) {
    findRowMaxima(shapes[s].rows, shapes[s].columns, results, a);
    PRINT_HASH("row maxima", results, maxElements);
    findColumnMinima(shapes[s].rows, shapes[s].columns, results, a);
    PRINT_HASH("column minima", results, maxElements);
    fillFlagged(shapes[s].rows, shapes[s].columns, results, b);
    PRINT_HASH("flagged", b, maxElements);
  }
  const int sizes[][3] = {{100, 2, 300}, {900, 1, 17}, {1, 3, 4000}, {40, 30, 16},
                          {7, 9, 5},     {0, 4, 4},    {4, 4, 0},    {4, 0, 4}};
  for (int s = 0; s < ARRAY_SIZE(sizes); s++) {
    sumChannels(sizes[s][0], sizes[s][1], sizes[s][2], results, a);
    PRINT_HASH("channels", results, maxElements);
    findNearestCenters(sizes[s][0], sizes[s][1], sizes[s][2], results, a, b);
    PRINT_HASH("nearest", results, maxElements);
  }
}
