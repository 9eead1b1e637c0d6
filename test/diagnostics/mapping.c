// Nests that `blocks` and `threads` cannot map.
// RUN: %loopgrid-cc -fsyntax-only -Xclang -verify %s

void testTooManyDimensions(int n) {
#pragma loopgrid blocks(4) threads(1) // expected-error {{too many dimensions: 'blocks' takes at most 3}}
  for (int i = 0; i < n; i++)
    ;
#pragma loopgrid blocks(n) threads(0) // expected-error {{'blocks' takes a constant from 1 to 3}} expected-error {{'threads' takes a constant}}
  for (int i = 0; i < n; i++)
    ;
}

void testTooFewLoops(int n) {
#pragma loopgrid blocks(2) threads(1) // expected-error {{too few loops: 'blocks(2) threads(1)' needs 3 nested 'for' loops, but found 2}}
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      ;
#pragma loopgrid blocks(1) threads(1) // expected-error {{but found 0}}
  while (n--)
    ;
}

void testImperfectNest(int *a, int n) {
#pragma loopgrid blocks(1) threads(1)
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      ;
    a[i] = 0; // expected-error {{must be perfectly nested}}
  }
#pragma loopgrid blocks(1) threads(1)
  for (int i = 0; i < n; i++)
    if (a[i]) // expected-error {{must be perfectly nested}}
      for (int j = 0; j < n; j++)
        ;
}

void testDependentBound(int *a, int n) {
  int i;
#pragma loopgrid blocks(2) threads(1)
  for (i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = a[i]; k < a[i + 1]; k++) // expected-error {{a bound of this loop depends on 'i'}}
        ;
}
