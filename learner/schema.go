package learner

import "math"

// A Schema is a learner's view of what its model has met. See [Numbering] for its methods.
type Schema struct{ Numbering }

// A Numbering lists inputs, classes and tasks in order of first appearance. Only learning
// grows it, and an index never changes its meaning. It owns the slices that it returns.
// Only a model implements it, so it may gain methods.
type Numbering interface {
	Inputs() []Input
	Classes() []string
	Tasks() []string

	// Categories returns the names of an input's categories by index, or nil if it is
	// not categorical. Like [Batch.Schema], it may list some from later rows.
	Categories(input int) []string
}

// An Input is one number in a row of a [Batch]. Most columns give one input; a
// time or a text gives several.
type Input struct {
	Name        string // the column's name, with a suffix if it gives several
	Column      string
	Categorical bool // the number is the index of a category
	Sparse      bool // the input was zero, not missing, in rows before it appeared

	// Late says that the first rows lacked the column, and did not merely leave it blank.
	Late bool

	// Calendar says that the input places a date in the calendar.
	Calendar bool

	// Cyclic says that it is an hour, a weekday or a month, or a distance from the row's own time.
	Cyclic bool

	// History says that the input comes from the earlier rows of the row's entity. Its Column is
	// then a name such as sales.history.
	History bool
}

// MovesByItself reports whether the input changes as time passes, so that a change is no sign of drift.
func (in Input) MovesByItself() bool { return in.Calendar || in.Cyclic || in.History }

// Absent returns the value that the input had before it appeared.
func (in Input) Absent() float64 {
	if in.Sparse {
		return 0
	}
	return math.NaN()
}
