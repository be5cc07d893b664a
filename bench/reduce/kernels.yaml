library: reductions
targets: [avx2, avx512, avx512vnni, dotprod]

kernels:
  sum: {types: [f32, f64, f16, bf16], inputs: [x], expr: x, reduce: sum}
  max: {types: [f32], inputs: [x], expr: x, reduce: max}
  dot: {types: [f32, f64], inputs: [a, b], expr: a * b, reduce: sum}
  wide_dot: {types: [f16, bf16], inputs: [a, b], output: f32, expr: f32(a) * f32(b), reduce: sum}
  fused_wide_dot:
    types: [bf16]
    inputs: [a, b]
    output: f32
    expr: f32(a) * f32(b)
    reduce: sum
    tolerance: 1e-6
  byte_dot: {types: [i8, u8], inputs: [a, b], output: i32, expr: i32(a) * i32(b), reduce: sum}
  byte_sum: {types: [i8], inputs: [x], output: i32, expr: i32(x), reduce: sum}
  squared_distance:
    types: [u8]
    inputs: [a, b]
    output: i32
    expr: |
      difference = i32(a) - i32(b)
      difference * difference
    reduce: sum
