// The byte range of each kind of variable and array section.
// RUN: %loopgrid-cc %s %front-end | FileCheck %s

struct Grid {
  int size;
  double *cells;
};
float table[10][20];
float *global;

// CHECK-LABEL: define {{.*}} @testWholeVariables(
// CHECK: @data({{.*}}, Copy, "table", @table, null, 0, 800)
// CHECK: @data({{.*}}, CopyIn, "grid", %grid, null, 0, 16)
// CHECK: @data({{.*}}, CopyOutZero, "matrix", %matrix, null, 0, 48)
// CHECK: @data({{.*}}, Create, "global", @global, null, 0, 8)
// CHECK: @data({{.*}}, Present, "p", %p, null, 0, 1)
void testWholeVariables(int matrix[3][4], int *p) {
  struct Grid grid;
#pragma acc data pcopy(table) present_or_copyin(grid) copyout(zero : matrix) create(global) present(p)
  ;
}

// CHECK-LABEL: define {{.*}} @testSections(
// CHECK: @data({{.*}}, "p[2:5]", %p, null, 8, 20)
// CHECK: @data({{.*}}, "table[3:]", @table, null, 240, 560)
// CHECK: @data({{.*}}, "table[1:2][4:6]", @table, null, 96, 104)
// CHECK: @data({{.*}}, "table[1:0][4:6]", @table, null, 96, 0)
// CHECK: @data({{.*}}, "global[:3]", %{{.*}}, @global, 0, 12)
// CHECK: @data({{.*}}, "grid->cells[1:2]", %{{.*}}, %cells, 8, 16)
// CHECK: @data({{.*}}, "rows[0:4][1:2][:3]", %rows, null, 0, 32)
// CHECK-NEXT: @rows({{.*}}, 8, 16)
// CHECK-NEXT: @rows({{.*}}, 0, 6)
// CHECK: @data({{.*}}, "bytes[1:7]", %bytes, null, 1, 7)
void testSections(int *p, struct Grid *grid, short ***rows, char *bytes) {
#pragma acc enter data copyin(p[2 : 5], table[3 : ], table[1 : 2][4 : 6], table[1 : 0][4 : 6])     \
    copyin(global[ : 3], grid->cells[1 : 2], rows[0 : 4][1 : 2][ : 3], bytes[1 : 7])
}

// An array keeps the size that it was declared with.
// CHECK-LABEL: define {{.*}} @testVariableLength(
// CHECK: @data({{.*}}, "a", %vla, null, 0, 120)
// CHECK: @data({{.*}}, "a[1:][:]", %vla, null, 40, 80)
void testVariableLength(void) {
  int rows = 3, columns = 5;
  double a[rows][columns];
  columns = 100;
#pragma acc enter data copyin(a) create(a[1 : ][ : ])
}

int getLower(void), getLength(void), getIndex(void);

// CHECK-LABEL: define {{.*}} @testSingleEvaluation(
// CHECK-NEXT: entry:
// CHECK-NOT: {{@getLower|@getLength|@getIndex}}
// CHECK: @getIndex()
// CHECK-NOT: {{@getLength|@getIndex}}
// CHECK: @getLower()
// CHECK-NOT: {{@getLower|@getIndex}}
// CHECK: @getLength()
// CHECK-NOT: {{@getLower\(\)$|@getLength\(\)$|@getIndex\(\)$}}
// CHECK: @close(
void testSingleEvaluation(struct Grid *grids) {
#pragma acc update self(grids[getIndex()].cells[getLower() : getLength()])
}

// A column is updated row by row.
// CHECK-LABEL: define {{.*}} @updateColumn(
// CHECK: while.body:
// CHECK: @data({{.*}}, UpdateHost, "table[0:10][3:1]", @table, null, %{{.*}}, 4)
// CHECK-LABEL: define {{.*}} @updateFullRows(
// CHECK-NOT: while.body:
// CHECK: @data({{.*}}, UpdateDevice, "table[2:3][0:20]", @table, null, 160, 240)
// CHECK-NOT: @data(
void updateColumn(void) {
#pragma acc update host(table[0 : 10][3 : 1])
}

void updateFullRows(void) {
#pragma acc update device(table[2 : 3][0 : 20])
}
