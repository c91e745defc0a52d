// Package linalg is the dense float64 arithmetic that the learners share.
//
// Shapes that disagree cause a panic, and empty matrices are fine. An output
// must not overlap an input unless its routine says so.
package linalg
