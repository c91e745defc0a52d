// Package emit has what the generators of assembly share.
package emit

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Run writes the family of routines that the command line names.
func Run(families map[string]func()) {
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

var labelCount int

// NewLabel returns a name that has not been used.
func NewLabel(name string) string {
	labelCount++
	return fmt.Sprintf("%s%d", name, labelCount)
}

// Leave returns without the penalty that dirty vector registers put on SSE code.
func Leave() {
	VZEROUPPER()
	RET()
}

// Resolve returns where a parameter or result is.
func Resolve(value gotypes.Component) Mem {
	resolved, err := value.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

// LoadParam returns a register that holds a pointer or an integer.
func LoadParam(name string) Register { return Load(Param(name), GP64()) }
