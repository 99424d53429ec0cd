// RUN: fir-opt-py --fir-to-llvm-ir --split-input-file %s | filecheck %s
// RUN: fir-opt-py --fir-to-llvm-ir=apply-tbaa --split-input-file %s | filecheck %s --check-prefix=TBAA

// Storage of a fixed size moves to the entry; other storage stays.
// CHECK-LABEL: @allocas
// CHECK: llvm.alloca {{.*}} x !llvm.array<3 x array<2 x f32>> {bindc_name = "fixed"}
// CHECK: ^bb1:
// CHECK: [[COUNT:%[0-9]+]] = llvm.mul %arg0
// CHECK: llvm.alloca [[COUNT]] x !llvm.array<2 x i32>
// CHECK: llvm.alloca %arg0 x i16
func.func @allocas(%n: index) {
  cf.br ^next
^next:
  %0 = fir.alloca !fir.array<2x3xf32> {bindc_name = "fixed"}
  %1 = fir.alloca !fir.array<2x?x5xi32>, %n
  %2 = fir.alloca !fir.char<2,?>(%n : index)
  return
}

// An empty allocation still has an address.
// CHECK-LABEL: @heap
// CHECK: llvm.mlir.constant(16 : i64)
// CHECK: llvm.icmp "sgt"
// CHECK: [[MEMORY:%[0-9]+]] = llvm.call @malloc
// CHECK: llvm.call @free([[MEMORY]])
func.func @heap(%n: index) {
  %0 = fir.allocmem !fir.array<?xf80>, %n
  fir.freemem %0 : !fir.heap<!fir.array<?xf80>>
  return
}

// The store of a volatile box is volatile, whether the box is new or loaded.
// CHECK-LABEL: @volatile_boxes
// CHECK: "llvm.intr.memcpy"(%arg1, {{.*}} <{isVolatile = true}>
// CHECK: "llvm.intr.memcpy"({{.*}} <{isVolatile = false}>
// CHECK: "llvm.intr.memcpy"(%arg2, {{.*}} <{isVolatile = true}>
func.func @volatile_boxes(%p: !fir.ref<i32, volatile>, %a: !fir.ref<!fir.box<i32, volatile>>, %b: !fir.ref<!fir.box<i32, volatile>>) {
  %0 = fircg.ext_embox %p : (!fir.ref<i32, volatile>) -> !fir.box<i32, volatile>
  fir.store %0 to %a : !fir.ref<!fir.box<i32, volatile>>
  %1 = fir.load %a : !fir.ref<!fir.box<i32, volatile>>
  fir.store %1 to %b : !fir.ref<!fir.box<i32, volatile>>
  return
}

// CHECK-LABEL: @accesses
// CHECK: llvm.load volatile
// CHECK: llvm.store %{{.*}}, %arg0 {nontemporal}
// CHECK: "llvm.intr.memmove"(%arg2, %arg1
// CHECK: "llvm.intr.memcpy"(%arg2, %arg1
// CHECK: "llvm.intr.prefetch"(%arg0) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}>
func.func @accesses(%p: !fir.ref<i32>, %a: !fir.ref<!fir.array<4xi32>>, %b: !fir.ref<!fir.array<4xi32>>) {
  %0 = fir.volatile_cast %p : (!fir.ref<i32>) -> !fir.ref<i32, volatile>
  %1 = fir.load %0 : !fir.ref<i32, volatile>
  fir.store %1 to %p {nontemporal} : !fir.ref<i32>
  fir.copy %a to %b : !fir.ref<!fir.array<4xi32>>, !fir.ref<!fir.array<4xi32>>
  fir.copy %a to %b no_overlap : !fir.ref<!fir.array<4xi32>>, !fir.ref<!fir.array<4xi32>>
  fir.prefetch %p {read, data, localityHint = 3 : i32} : !fir.ref<i32>
  return
}

// CHECK-LABEL: @parts
// CHECK: llvm.getelementptr %arg0[0, 1, %arg3, 1]
// CHECK: llvm.getelementptr %arg1[%arg3, 1] {{.*}}!llvm.array<4 x f32>
// CHECK: llvm.getelementptr %arg2[0, 7, 0, 2]
// TBAA-LABEL: @parts
// TBAA: llvm.load {{.*}}tbaa = [
func.func @parts(%r: !fir.ref<!fir.type<t{a:i8,b:!fir.array<2x3xf32>}>>, %rows: !fir.ref<!fir.array<4x?xf32>>, %box: !fir.box<!fir.array<?xf32>>, %i: index) {
  %c1 = arith.constant 1 : index
  %0 = fir.coordinate_of %r, b, %c1, %i : (!fir.ref<!fir.type<t{a:i8,b:!fir.array<2x3xf32>}>>, index, index) -> !fir.ref<f32>
  %1 = fir.coordinate_of %rows, %c1, %i : (!fir.ref<!fir.array<4x?xf32>>, index, index) -> !fir.ref<f32>
  %2 = fir.coordinate_of %box, %i : (!fir.box<!fir.array<?xf32>>, index) -> !fir.ref<f32>
  return
}

// -----

// A program's own interface to malloc does not get in the way.
// CHECK-LABEL: @own_malloc
// CHECK: [[MALLOC:%[0-9]+]] = llvm.mlir.addressof @malloc
// CHECK: llvm.call [[MALLOC]](
func.func private @malloc(i64) -> i64
func.func @own_malloc() {
  %0 = fir.allocmem i32
  return
}
