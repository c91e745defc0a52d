// Package linalg is the dense float64 arithmetic that the learners share.
//
// Shapes that disagree cause a panic, and empty matrices are fine. An output
// must not overlap an input unless its routine says so. Calls with separate
// outputs may run concurrently.
//
// On one machine, results have the same bits for any number of threads. Nor does
// a row or column of a product, or one right-hand side of a solve, depend on the
// others computed with it. Different routines may round differently: [MulVec] is
// faster than [Mul] on one row, but need not match it in the last bits.
//
// The inner loops are assembly on amd64 processors with AVX2 and FMA, and the main
// ones on arm64 too. They are plain Go elsewhere, or under the purego build tag.
package linalg

//go:generate go run -C ../../tools ./kernels -family product -out ../internal/linalg/product_amd64.s
//go:generate go run -C ../../tools ./kernels -family substitute -out ../internal/linalg/substitute_amd64.s
//go:generate go run -C ../../tools ./kernels -family transpose -out ../internal/linalg/transpose_amd64.s
//go:generate go run -C ../../tools ./kernels -family dot -out ../internal/linalg/dot_amd64.s
//go:generate go run -C ../../tools ./kernels -family axpy -out ../internal/linalg/axpy_amd64.s
//go:generate go run -C ../../tools ./kernels -family exp -out ../internal/linalg/exp_amd64.s
//go:generate go run -C ../../tools ./kernels -family gaps -out ../internal/linalg/gaps_amd64.s
