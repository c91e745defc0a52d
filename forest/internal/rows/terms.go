package rows

import (
	"slices"

	"example.com/accrete/learner"
)

// ReplaceTerms appends a row's terms, with those of one column taken from another's.
func ReplaceTerms(dst, row, other []learner.Term, column uint32) []learner.Term {
	dst = slices.DeleteFunc(append(dst, row...), func(t learner.Term) bool { return t.Column == column })
	for _, t := range other {
		if t.Column == column {
			dst = append(dst, t)
		}
	}
	return dst
}
