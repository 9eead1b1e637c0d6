// Simulates bodies under mutual gravity. Usage: nbody [BODIES [STEPS]]
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

struct Vector {
  double x = 0, y = 0, z = 0;
  Vector operator-(Vector v) const { return {x - v.x, y - v.y, z - v.z}; }
  Vector operator*(double s) const { return {x * s, y * s, z * s}; }
  void operator+=(Vector v) { x += v.x, y += v.y, z += v.z; }
  double getSquaredNorm() const { return x * x + y * y + z * z; }
};

int main(int argc, char **argv) {
  const int n = argc > 1 ? std::stoi(argv[1]) : 4096, steps = argc > 2 ? std::stoi(argv[2]) : 20;
  const double mass = 1.0 / n, dt = 0.01, softening = 1e-3;
  std::vector<Vector> position(n), velocity(n);
  for (Vector &p : position)
    p = {drand48(), drand48(), drand48()};

#pragma loopgrid
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < n; i++) {
      Vector acceleration;
      for (int j = 0; j < n; j++) {
        const Vector d = position[j] - position[i];
        const double inverse = 1 / std::sqrt(d.getSquaredNorm() + softening);
        acceleration += d * (mass * inverse * inverse * inverse);
      }
      velocity[i] += acceleration * dt;
    }
    for (int i = 0; i < n; i++)
      position[i] += velocity[i] * dt;
  }

  double energy = 0;
  for (const Vector &v : velocity)
    energy += mass * v.getSquaredNorm() / 2;
  printf("kinetic energy %g\n", energy);
}
