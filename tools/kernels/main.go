// Command kernels writes the AVX2/FMA assembly of internal/linalg, one family of
// routines a run. Use it through go generate in that package, whose
// _portable.go files say in plain Go what each routine computes.
package main

import (
	"flag"
	"log"
	"os"
	"regexp"

	. "github.com/mmcloughlin/avo/build"
)

var families = map[string]func(){
	"product":    multiplyStrip,
	"substitute": substitute,
	"transpose":  transpose,
	"dot":        func() { dot(); dotRows() },
	"axpy":       func() { axpy(); axpyRows() },
	"exp":        func() { exp(); decay() },
}

func main() {
	family := flag.String("family", "", "the routines to write")
	flag.Parse()
	write, ok := families[*family]
	if !ok {
		log.Fatalf("no family is named %q", *family)
	}
	ConstraintExpr("!purego")
	write()
	Generate()
	checkRegisters(flag.Lookup("out").Value.String())
}

// checkRegisters catches avo taking AVX-512 registers when the first 16 run out.
func checkRegisters(path string) {
	assembly, err := os.ReadFile(path)
	if err != nil {
		log.Fatal(err)
	}
	if register := regexp.MustCompile(`\b[XY](1[6-9]|[23]\d)\b`).Find(assembly); register != nil {
		log.Fatalf("%s uses %s, which AVX2 lacks", path, register)
	}
}
