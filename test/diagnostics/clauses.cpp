// Directives that Clang accepts and Loopgrid does not support.
// RUN: %loopgrid-c++ -fsyntax-only -ferror-limit=0 -Xclang -verify %s

extern int unsized[];
struct Flags {
  int bit : 1;
};

void testDataClauses(Flags flags, int *p) {
#pragma acc update self(unsized) // expected-error {{'unsized' has an incomplete type}}
#pragma acc update self(p[1 : ]) // expected-error {{'p[1:]' needs a length}}
#pragma acc update self(flags.bit) // expected-error {{'flags.bit' is not addressable}}
#pragma acc enter data copyin(always : p[0 : 1]) // expected-error {{the 'always' modifier is not implemented}}
}

struct Owner {
  Owner();
  ~Owner();
};
struct Mixed {
  int count;
  double sum;
};

void testPrivateClauses(float real, int *pointer, int **rows, Mixed *mixed, Owner owner) {
#pragma acc parallel reduction(^ : real) // expected-error {{'real' has a type for which this reduction is not defined}}
#pragma acc loop reduction(+ : pointer) // expected-error {{'pointer' has a type for which}}
  for (;;)
    ;
#pragma acc parallel reduction(+ : mixed[0 : 2]) // expected-error {{members of several types}}
  ;
#pragma acc parallel private(rows[0 : 2][0 : 2]) // expected-error {{has several levels of indirection}}
  ;
#pragma acc parallel private(owner) // expected-error {{not trivially copyable}}
  ;
}

void testAtomics(Flags flags, long double wide) {
#pragma acc atomic
  flags.bit++; // expected-error {{'atomic' needs an integer, pointer or floating-point operand}}
#pragma acc atomic
  wide += 1; // expected-error {{'atomic' needs}}
}

void testPlacement(int n) {
#pragma acc parallel
  {
#pragma acc update self(n) // expected-error {{'update' inside a compute construct is not implemented}}
#pragma acc kernels // expected-error {{'kernels' inside a compute construct}}
    ;
  }
#pragma loopgrid // expected-error {{must be followed by a loop or a block}}
  n++;
}

void testJumps(int n) {
  goto inside; // expected-error {{cannot jump into the statement of a directive}}
  switch (n) {
#pragma acc data copy(n)
    {
    case 0: // expected-error {{cannot jump into}}
    inside:
      if (n--)
        goto inside;
    }
  }
}

int declared[4];
#pragma acc declare create(declared)
const int constants[] = {1, 2};

void testDefaultNone(int *outer, int *own, int *unlisted, int n) {
  int scratch[2];
#pragma acc data copy(outer[0 : n]) default(none)
#pragma acc parallel copy(own[0 : n])
#pragma acc loop private(scratch)
  for (int i = 0; i < n; i++) {
    int local[2] = {outer[i], constants[0]};
    scratch[0] = local[0] + declared[0];
    own[i] = unlisted[i] + unlisted[0]; // expected-error {{'unlisted' needs a data clause}}
  }
}

float convertFloat(float);
#pragma acc routine bind(convertFloat)
int convertInt(int);

void testBind() {
#pragma acc serial
  convertInt(1); // expected-error {{'bind' requires two functions or lambdas of the same type}}
}

int *getStorage();

void testComputedSections(long n) {
#pragma acc update self((n)[0 : 2])          // expected-error {{is not a section of an array or a pointer}}
#pragma acc update self(getStorage()[1 : ])     // expected-error {{'getStorage()[1:]' needs a length}}
#pragma acc serial private(getStorage()[0 : n]) // expected-error {{assign the pointer to a variable}}
  ;
}
