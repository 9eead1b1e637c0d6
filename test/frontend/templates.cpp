// Directives in every C++ context that can contain statements.
// RUN: %loopgrid-c++ -std=c++14 %s %front-end > %t
// RUN: FileCheck %s --input-file=%t --check-prefix=SHARED
// RUN: FileCheck %s --input-file=%t --check-prefix=MEMBER
// RUN: FileCheck %s --input-file=%t --check-prefix=LAMBDA
// RUN: grep -o 'UpdateHost, "[a-z]*"' %t | sort | FileCheck %s --check-prefix=CONTEXTS

int i, j, table[8], *pointer;
void usePointer(int *);

// These statements are not template-dependent, so all instantiations share their AST nodes.
// SHARED-LABEL: define {{.*}} @_Z15testSharedNodesILi2EEvv(
// SHARED:       @loop(Independent, 0, 0, 0, "i")
// SHARED:       @loop(Independent, 0, 0, 0, "j")
// SHARED:       [[P:%.*]] = call {{.*}} @use_device(
// SHARED:       @_Z10usePointerPi(ptr [[P]])
// SHARED-LABEL: define {{.*}} @_Z15testSharedNodesILi1EEvv(
// SHARED:       @loop(Independent, 0, 0, 0, "i")
// SHARED-NOT:   @loop(
// SHARED:       @loop(None, 0, 0, 0, "j")
// SHARED-NOT:   @loop(
// SHARED:       [[P:%.*]] = call {{.*}} @use_device(
// SHARED:       @_Z10usePointerPi(ptr [[P]])
template <int depth>
void testSharedNodes() {
#pragma acc parallel loop collapse(depth)
  for (i = 0; i < 8; i++) {
    for (j = 0; j < 8; j++)
      table[j] = i;
  }
#pragma acc host_data use_device(pointer)
  usePointer(pointer);
}
template void testSharedNodes<2>();
template void testSharedNodes<1>();

// MEMBER: @data({{.*}}, CopyIn, "this", %this, null, 0, 16)
// MEMBER: @data({{.*}}, Create, "cells[0:size]", %{{.*}}, %this, 0, %
// MEMBER: @loop(Auto, 0, 0, 0, "cell")
template <typename T>
struct Field {
  T *cells;
  long size;
  T *begin() { return cells; }
  T *end() { return cells + size; }
#pragma acc routine
  static T getZero() { return 0; }
  Field() {
#pragma acc enter data copyin(this) create(cells[0 : size])
#pragma loopgrid
    for (T &cell : *this)
      cell = getZero();
  }
};
Field<float> field;

struct Temporary {
  ~Temporary();
  int size() const;
};

// A variable that only a clause names is captured, and a clause's temporaries end with it.
// LAMBDA: invoke {{.*}} @_ZNK9Temporary4sizeEv
// LAMBDA: call void @_ZN9TemporaryD1Ev
// LAMBDA: @data({{.*}}, UpdateDevice, "p[0:Temporary().size()]",
void testCapture(int *p) {
  [=] {
#pragma acc update device(p[0 : Temporary().size()])
  }();
}

#define PRAGMA(TEXT) _Pragma(#TEXT)
#define UPDATE(NAME) PRAGMA(acc update self(NAME))
int befriended, initialiser, inclass, local, nested, scoped, variable;

// CONTEXTS:      "befriended"
// CONTEXTS-NEXT: "inclass"
// CONTEXTS-NEXT: "initialiser"
// CONTEXTS-NEXT: "local"
// CONTEXTS-NEXT: "nested"
// CONTEXTS-NEXT: "scoped"
// CONTEXTS-NEXT: "variable"
namespace space {
void updateInNamespace() { UPDATE(scoped) }
} // namespace space

template <typename T>
T value = [] { UPDATE(variable) return 0; }();

template <typename T>
struct Plain {
  int member = [] { UPDATE(initialiser) return 0; }();
  void updateInMethod() { UPDATE(inclass) }
  friend void updateInFriend(Plain) { UPDATE(befriended) }
};

#pragma acc routine seq
template <typename T>
int instantiateAll() {
  struct Local {
    static void updateInMethod() { UPDATE(local) }
  };
  Local::updateInMethod();
  [](auto) { [] { UPDATE(nested) }(); }(0);
  Plain<T>().updateInMethod();
  updateInFriend(Plain<T>());
  return value<T>;
}
int result = instantiateAll<int>();
