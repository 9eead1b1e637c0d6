// Pointers inside structs, members of `this`, and small structs that change between launches.
// RUN: %execute %s -O0 -std=c++17
// RUN: %execute %s -O2 -std=c++17
#include "check.h"
#include <vector>

struct Field {
  int n;
  double *values;
};

struct Settings {
  float scale;
  int shift;
};

void updateThroughStruct(const Field *field, const Settings &settings) {
#pragma acc parallel loop
  for (int i = 0; i < field->n; i++)
    field->values[i] = field->values[i] * settings.scale + settings.shift;
}

class Solver {
public:
  explicit Solver(int n) : state(n), rate(n) {
    FILL_ARRAY(state, n, 1);
    FILL_ARRAY(rate, n, 2);
  }

  void advanceState() {
#pragma acc parallel loop
    for (size_t i = 0; i < state.size(); i++)
      state[i] += step * rate[i];
    step++;
  }

  void measureEnergy() {
#pragma loopgrid
    for (size_t i = 0; i < state.size(); i++)
      energy += state[i] * state[i];
    printf("energy %.0f\n", energy);
  }

private:
  std::vector<double> state, rate;
  double step = 1, energy = 0;
};

int main() {
  const int n = 800;
  DEFINE_ARRAY(double, values, n, 3);
  Field field{n, values};
  Settings settings{2, 1};
  Solver solver(n);
  for (int round = 0; round < 3; round++) {
    updateThroughStruct(&field, settings);
    PRINT_HASH("through a struct", values, n);
    settings.shift += 5;
    field.n -= 100;
    field.values += 50;
    solver.advanceState();
    solver.measureEnergy();
  }
}
