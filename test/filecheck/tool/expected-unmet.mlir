// RUN: not ascend-opt %s --split-input-file --verify-diagnostics -o %t.mlir 2>&1 | filecheck %s

func.func @other_text(%x: tensor<2xf32>) {
  %y = ascend.relu %x : tensor<3xf32> // expected-error {{something else}}
  return
}
// CHECK: unmet.mlir:4:3: error: unexpected error: 'ascend.relu' op the result must be
// CHECK: unmet.mlir:4:42: error: expected error "something else" was not produced

// -----

func.func @other_line(%x: tensor<2xf32>) {
  // expected-error {{the result must be}}
  %y = ascend.relu %x : tensor<3xf32>
  return
}
// CHECK: unmet.mlir:14:3: error: unexpected error
// CHECK: unmet.mlir:13:6: error: expected error "the result must be" was not produced

// -----

// expected-warning @below {{anything}}
func.func @nothing_happens() {
  return
}
// CHECK: unmet.mlir:22:4: error: expected warning "anything" was not produced

// -----

// expected-error @+1 without braces
// CHECK: unmet.mlir:30:4: error: bad {{.*}}: it must end in
