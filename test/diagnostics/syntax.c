// Pragmas that do not parse, and errors near pragmas.
// RUN: %loopgrid-cc -c -o /dev/null -ferror-limit=0 -Xclang -verify -Xclang -verify-ignore-unexpected=note %s

#pragma loopgrid // expected-error {{can only be used in a statement context}}

void testMalformedPragmas(int *a, int n) {
#pragma acc // expected-error {{expected an OpenACC directive}}
#pragma acc paralel // expected-error {{invalid OpenACC directive 'paralel'}}
#pragma acc update self(a[0 : n) // expected-error {{the arguments of 'self' have no closing ')'}}
#pragma acc wait 1 // expected-error {{expected the name of a directive or clause}}
#pragma loopgrid gang // expected-error {{'gang' is not a clause of '#pragma loopgrid'}}
#pragma loopgrid(2) // expected-error {{expected a clause}}
#pragma loopgrid blocks(1) // expected-error {{'blocks' and 'threads' must be given together}}
#pragma loopgrid reduction(n) // expected-error {{expected 'reduction(OPERATOR: VARIABLES)'}}
#pragma acc loop reduction(/ : n) // expected-error {{expected 'reduction(OPERATOR: VARIABLES)'}}
#pragma acc loop seq gang // expected-error {{a loop cannot be both 'seq' and 'gang'}}
#pragma acc loop auto independent // expected-error {{both 'auto' and 'independent'}}
#pragma acc loop seq(1) // expected-error {{'seq' takes no arguments}}
#pragma acc cache // expected-error {{expected 'cache(VARIABLES)'}}
#pragma acc host_data if_present // expected-error {{'host_data' needs a 'use_device' clause}}
#pragma acc host_data use_device(a) async // expected-error {{'async' is not a clause of 'host_data'}}
  for (int i = 0; i < n; i++)
    a[i] = 0;
}

void testNearbyErrors(int *a, int n) {
#pragma acc parallel loop copy(missing[0 : n]) // expected-error {{undeclared identifier 'missing'}}
  for (int i = 0; i < n; i++)
    a[i] = ; // expected-error {{expected expression}}
#pragma acc atomic
  a[absent]++; // expected-error {{undeclared identifier 'absent'}}
#pragma acc loop
  while (n) // expected-error {{can only be applied to a 'for' loop}}
    ;
#pragma loopgrid
} // expected-error {{expected statement}}
