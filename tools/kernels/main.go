// Command kernels writes the AVX2/FMA assembly of internal/linalg, one family of
// routines a run. Use it through go generate in that package, whose
// _portable.go files say in plain Go what each routine computes.
package main

import "example.com/accrete/tools/internal/emit"

var families = map[string]func(){
	"product":    multiplyStrip,
	"substitute": substitute,
	"transpose":  transpose,
	"dot":        func() { dot(); dotRows() },
	"axpy":       func() { axpy(); axpyRows() },
	"gaps":       addGaps,
	"exp":        func() { exp(); decay() },
}

func main() { emit.Run(families) }
