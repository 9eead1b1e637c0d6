// Clusters points in the plane by Lloyd's algorithm. Usage: kmeans [POINTS]
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::stoi(argv[1]) : 1000000, k = 8;
  std::vector<double> x(n), y(n);
  for (int i = 0; i < n; i++) {
    x[i] = 3 * std::cos(i % k) + drand48() + drand48();
    y[i] = 3 * std::sin(i % k) + drand48() + drand48();
  }
  std::vector<double> centerX(x.begin(), x.begin() + k), centerY(y.begin(), y.begin() + k);
  std::vector<double> sumX(k), sumY(k);
  std::vector<int> memberCounts(k), cluster(n, -1);
  int movedCount = n, steps = 0;

#pragma loopgrid
  for (; movedCount > 0 && steps < 100; steps++) {
    movedCount = 0;
    for (int i = 0; i < n; i++) {
      int nearest = 0;
      double minDistance = INFINITY;
      for (int c = 0; c < k; c++) {
        const double dx = x[i] - centerX[c], dy = y[i] - centerY[c];
        if (dx * dx + dy * dy < minDistance) {
          minDistance = dx * dx + dy * dy;
          nearest = c;
        }
      }
      movedCount += nearest != cluster[i];
      cluster[i] = nearest;
    }
    for (int c = 0; c < k; c++)
      sumX[c] = sumY[c] = memberCounts[c] = 0;
    for (int i = 0; i < n; i++) {
      sumX[cluster[i]] += x[i];
      sumY[cluster[i]] += y[i];
      memberCounts[cluster[i]]++;
    }
    for (int c = 0; c < k; c++)
      if (memberCounts[c] > 0) {
        centerX[c] = sumX[c] / memberCounts[c];
        centerY[c] = sumY[c] / memberCounts[c];
      }
  }

  printf("converged after %d steps\n", steps);
  for (int c = 0; c < k; c++)
    printf("%d points around %.3f %.3f\n", memberCounts[c], centerX[c], centerY[c]);
}
