// RUN: not ascend-opt %s --split-input-file 2>%t.err | filecheck %s
// RUN: filecheck %s --check-prefix=ERROR --input-file %t.err
// RUN: rm -f %t.mlir && not ascend-opt %s --split-input-file -o %t.mlir && not ls %t.mlir
// RUN: not ascend-opt %s --split-input-file --print-debuginfo --allow-unregistered-dialect | filecheck %s --check-prefix=DEBUG

// -----

func.func @first() {
  "my.op"() : () -> ()
  return
}

// -----

func.func @second() {
  return %nothing : f32
}

// -----

func.func @third() {
  return
}

// CHECK-NOT: @first
// CHECK:     func.func @third

// ERROR: split.mlir:9:{{[0-9]+}}: error: Operation my.op is not registered
// ERROR: split.mlir:16:10: error: %nothing is never defined

// DEBUG: "my.op"() : () -> () loc("{{.*}}split.mlir":9:3)
// DEBUG: {{^// -----$}}
// DEBUG: func.return loc("{{.*}}split.mlir":22:3)
