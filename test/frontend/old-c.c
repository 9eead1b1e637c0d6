// Legacy C that other OpenACC compilers accept is only a warning under the wrappers.
// RUN: %loopgrid-cc -fsyntax-only -Xclang -verify %s
// RUN: not %loopgrid-cc -fsyntax-only -Werror %s 2>&1 | grep -c 'error: ' | grep -x 2
void scaleArray(float *a); // expected-note {{parameter}}

void callLegacyCode(double *a) {
  callUndeclared(a); // expected-warning {{undeclared function}}
  scaleArray(a);      // expected-warning {{incompatible pointer types}}
}
