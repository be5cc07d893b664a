# compare_fused.py loads it.
polyisa_add_library(fused SPEC kernels.yaml SHARED)
add_dependencies(comparisons fused)
