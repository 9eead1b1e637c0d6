// Blurs an image with a 5 by 5 filter, repeating the pixels at its edges.
// Usage: blur [WIDTH [HEIGHT]]
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

struct Image {
  Image(int width, int height) : width(width), height(height), pixels(size_t(width) * height) {}
  uint8_t &operator()(int x, int y) { return pixels[y * width + x]; }
  uint8_t getClamped(int x, int y) const {
    return pixels[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
  }

  int width, height;
  std::vector<uint8_t> pixels;
};

static void blurImage(Image &out, const Image &in) {
  static const int weights[] = {1, 4, 6, 4, 1};
#pragma loopgrid
  for (int y = 0; y < in.height; y++)
    for (int x = 0; x < in.width; x++) {
      int sum = 0;
      for (int v = -2; v <= 2; v++)
        for (int u = -2; u <= 2; u++)
          sum += weights[v + 2] * weights[u + 2] * in.getClamped(x + u, y + v);
      out(x, y) = sum / 256;
    }
}

static long measureContrast(const Image &image) {
  long sum = 0;
#pragma loopgrid
  for (size_t p = 1; p < image.pixels.size(); p++)
    sum += std::abs(image.pixels[p] - image.pixels[p - 1]);
  return sum;
}

int main(int argc, char **argv) {
  const int width = argc > 1 ? std::stoi(argv[1]) : 3840,
            height = argc > 2 ? std::stoi(argv[2]) : 2160;
  Image noisy(width, height), smooth(width, height);
  for (uint8_t &pixel : noisy.pixels)
    pixel = lrand48() % 256;
  blurImage(smooth, noisy);
  printf("contrast fell from %ld to %ld\n", measureContrast(noisy), measureContrast(smooth));
}
