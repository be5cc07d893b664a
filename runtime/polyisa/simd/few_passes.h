// Has GCC run only the passes that light element-wise expressions need, which nearly halves its
// time. They are vectorised and unrolled as written. Include it before the rest of the layer.

#ifndef POLYISA_SIMD_FEW_PASSES_H_
#define POLYISA_SIMD_FEW_PASSES_H_

// Other cores may issue in order, and so need the scheduling of a higher level.
#if !defined(__clang__) && defined(__x86_64__)
#pragma GCC optimize("O1")
// The first of these is what makes GCC 12 emit vzeroupper.
#pragma GCC optimize("expensive-optimizations", "optimize-sibling-calls", "peephole2")
#pragma GCC optimize("reorder-blocks-algorithm=stc", "align-jumps=32", "align-loops")
#pragma GCC optimize("no-tree-pta", "no-ipa-modref", "no-ipa-pure-const", "no-dse")
#pragma GCC optimize("no-tree-dominator-opts", "no-thread-jumps", "no-tree-bit-ccp")
#pragma GCC optimize("no-tree-reassoc", "no-tree-sink", "no-tree-slsr", "no-tree-copy-prop")
#pragma GCC optimize("no-tree-loop-im", "no-tree-loop-ivcanon", "no-tree-scev-cprop")
#endif

#endif  // POLYISA_SIMD_FEW_PASSES_H_
