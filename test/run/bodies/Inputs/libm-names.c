double j0(double value) {
  static double sum;
  return sum += value;
}
