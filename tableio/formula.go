package tableio

import (
	"strings"

	"example.com/accrete/internal/cell"
)

// needsGuard reports whether s is written to CSV behind an apostrophe, so that
// a spreadsheet does not run it as a formula. Text that already looks guarded
// gets one more, which makes [unguard] an exact inverse.
func needsGuard(s string) bool {
	s = strings.TrimLeft(s, "'")
	if s == "" {
		return false
	}
	switch s[0] {
	case '=', '@', '\t', '\r':
		return true
	case '+', '-':
		_, _, number := cell.Number(s, false)
		return !number
	}
	return false
}

func unguard(s string) string {
	if s != "" && s[0] == '\'' && needsGuard(s) {
		return s[1:]
	}
	return s
}
