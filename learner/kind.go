package learner

import (
	"io"
	"slices"
)

// A Goal is what a model answers for a row.
type Goal string

// The goals.
const (
	Classify Goal = "classify" // the target names a class
	Regress  Goal = "regress"  // the target is a number
	Count    Goal = "count"    // the target is a number that is never negative
	Encode   Goal = "encode"   // there is no target: the answer is the features that make up the row
	Cluster  Goal = "cluster"  // there is no target: the answer is the component to which the row belongs
)

// Numeric reports whether the target is a number.
func (g Goal) Numeric() bool { return g == Regress || g == Count }

// HasTarget reports whether a column is predicted. So it is if g has yet to be inferred.
func (g Goal) HasTarget() bool { return g != Encode && g != Cluster }

// A Kind describes an algorithm. Command-line flags and the reference pages are
// derived from it.
type Kind struct {
	Name   string
	Doc    string // one line
	Goals  []Goal
	Params []Param
	Batch  int // rows per update unless the spec says otherwise; 0 means 1

	// MostClasses, if not 0, is how many classes the learner can bear. Rows that bring more are refused.
	MostClasses int

	// These say that the learner reads [Batch.Sequence], [Batch.Text] and [Batch.Terms].
	Sequences, Text, Terms bool

	// Smooth says that the learner takes any rising input for a trend. Its [Input.Calendar]
	// inputs are missing for as long as their dates only move on with the stream.
	Smooth bool

	// Histories says that a column of sequences names entities, whose earlier rows the model
	// turns into further inputs. The learner need not know.
	Histories bool

	// Forecasts says that the learner is a [Forecaster], whose spec has a time and steps ahead.
	Forecasts bool

	// New returns a learner that knows nothing.
	New func(Config) (Learner, error)

	// Decode reads the size bytes that [Learner.Encode] wrote. They may be
	// damaged in any way, which must give an error or a learner that works with s.
	// An error is reported as accrete.ErrDamaged unless it wraps accrete.ErrNewer.
	Decode func(config Config, s *Schema, r io.Reader, size int64) (Learner, error)

	// Merge, if set, returns one learner that knows what all the sites know, and
	// lists its parts. An error names what differs between which sites.
	Merge       func(*Merger) (Learner, []Part, error)
	MergeParams []Param

	// Importer, if set, lets a model start from a file of another tool.
	Importer *Importer
}

// HasTarget reports whether the kind's models predict a column. A kind whose goal
// is [Encode] or [Cluster] has none.
func (k Kind) HasTarget() bool {
	return !slices.ContainsFunc(k.Goals, func(g Goal) bool { return !g.HasTarget() })
}

// A Config is the part of a model's spec that concerns a learner, with every default
// filled in.
type Config struct {
	Goal      Goal
	Params    Params
	Seed      uint64
	MaxMemory int64 // the learner's share of the model's budget, in bytes

	Ahead int     // the steps that a [Forecaster] learns to look ahead
	Level float64 // the share that the intervals which it scores cover

	Sequence string // the column that tells sequences apart, if any, for messages
}

// An Importer reads a file of another tool, from which a model may start.
type Importer struct {
	Name string // what the file holds, such as weights; it names the flag too
	Doc  string // one line

	// Read returns a learner made from size bytes, which may be faulty in any way.
	// The goal in config is empty unless the user gave it, named classes, or the
	// kind has no target.
	Read func(config Config, r io.ReaderAt, size int64) (Learner, Shape, error)
}

// A Shape is what an imported learner takes and gives.
type Shape struct {
	Goal            Goal
	Inputs, Classes int // the schema begins with this many numeric inputs and classes
}
