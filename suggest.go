package accrete

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/accrete/internal/cell"
)

// A Search says where [Model.Suggest] may look, and for what.
type Search struct {
	Bounds []Bound

	// Given, if not nil, is one row of other columns that are held fixed, such as
	// the context of a bandit. Columns in neither Given nor Bounds are missing.
	Given *Table

	Minimize bool     // seek a low target, not a high one
	Count    int      // how many points to try at once; 0 means 1
	Strategy Strategy // empty means ExpectedImprovement
	Seed     uint64
}

// A Bound holds the values that one column may take: a range, or else choices.
type Bound struct {
	Column       string
	Lower, Upper float64 // both included
	Whole        bool    // only the whole numbers of the range
	Choices      []string
}

// A Strategy weighs what a point promises against what it would teach.
type Strategy string

// The strategies.
const (
	// ExpectedImprovement suits a few costly trials, of which only the best counts.
	ExpectedImprovement Strategy = "ei"

	// UpperConfidenceBound takes the best point if luck adds two standard deviations.
	UpperConfidenceBound Strategy = "ucb"

	// ThompsonSampling takes the best point of one plausible function. It suits
	// bandits, in which every trial's result counts.
	ThompsonSampling Strategy = "thompson"
)

// A Suggester is a [Learner] that can guide the choice of rows to try.
type Suggester interface {
	Learner

	// Surrogate returns a copy of what has been learned of a numeric target.
	Surrogate() Surrogate
}

// A Surrogate is a belief about the target without its noise, on any scale that
// rises with the target. It shares nothing that its learner changes.
type Surrogate interface {
	// Rows returns how many labelled rows the belief rests on. If there are none,
	// no other method is called.
	Rows() int64

	// Estimate writes the mean and standard deviation at each row of b.
	Estimate(b *Batch, mean, sd []float64)

	// Draw returns one plausible function, which writes its value at each row of b.
	Draw(random *rand.Rand) func(b *Batch, values []float64)

	// Assume removes the doubt about the rows of b, which are about to be tried.
	Assume(b *Batch)
}

// Limits on a search.
const (
	maxBounds      = 500
	maxSuggestions = 256
)

// Suggest returns the points to try next: a row for each, with a column for each
// bound. Until the model has learned two rows for each bound, and two more, the
// points fill the space evenly instead.
//
// Suggest changes nothing in the model, so the same search gives the same points
// until another row is learned. Its errors are [ErrSpec] unless Given is faulty.
func (m *Model) Suggest(search Search) (*Table, error) {
	search.Count, search.Strategy = cmp.Or(search.Count, 1), cmp.Or(search.Strategy, ExpectedImprovement)
	if err := search.check(m.spec.Target); err != nil {
		return nil, err
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	suggester, ok := m.learner.(Suggester)
	switch {
	case !ok:
		return nil, invalidSpec("the %s learner cannot suggest points; learn a model with `learner=gp`", m.kind.Name)
	case !m.goal().numeric():
		return nil, invalidSpec("the model's goal is %s, and suggesting needs a number to improve; learn a model with `goal=regress`", m.goal())
	}
	s := searcher{Search: search, model: m, surrogate: suggester.Surrogate(), random: rand.New(rand.NewPCG(search.Seed, uint64(m.rows)))}
	if err := s.checkColumns(); err != nil {
		return nil, err
	}
	if s.surrogate.Rows() < search.startingRows() {
		return search.table(search.spread(m.rows)), nil
	}
	return search.table(s.choose()), nil
}

// startingRows also gives every choice the chance of a trial.
func (s *Search) startingRows() int64 {
	rows := 2*len(s.Bounds) + 2
	for _, b := range s.Bounds {
		rows = max(rows, 2*len(b.Choices))
	}
	return int64(rows)
}

func (s *Search) check(target string) error {
	strategies := []Strategy{ExpectedImprovement, UpperConfidenceBound, ThompsonSampling}
	switch {
	case len(s.Bounds) == 0 || len(s.Bounds) > maxBounds:
		return invalidSpec("the search has %d bounds; give 1 to %d, such as x=0:1", len(s.Bounds), maxBounds)
	case s.Count < 1 || s.Count > maxSuggestions:
		return invalidSpec("the count is %d; ask for 1 to %d points", s.Count, maxSuggestions)
	case !slices.Contains(strategies, s.Strategy):
		return invalidSpec("the strategy is %q; use one of %s", s.Strategy, list(strategies))
	case s.Given != nil && s.Given.Len() != 1:
		return invalidSpec("the given columns have %d rows; give exactly one", s.Given.Len())
	}
	for _, b := range s.Bounds {
		if err := b.check(); err != nil {
			return err
		}
		if cell.SameName(b.Column, target) {
			return invalidSpec("column %s is the target; bound only the inputs", quote(b.Column))
		}
	}
	return nil
}

func (b *Bound) check() error {
	switch {
	case cell.Trim(b.Column) == "":
		return invalidSpec("a bound names no column; name one, as in x=0:1")
	case len(b.Choices) > 0 && (b.Lower != 0 || b.Upper != 0 || b.Whole):
		return invalidSpec("column %s has both a range and choices; keep one", quote(b.Column))
	case slices.ContainsFunc(b.Choices, cell.Blank):
		return invalidSpec("column %s has a blank choice; remove it", quote(b.Column))
	case !(-maxNumber <= b.Lower && b.Lower <= b.Upper && b.Upper <= maxNumber):
		return invalidSpec("column %s is bounded by %v and %v; give two finite numbers, the lower first", quote(b.Column), b.Lower, b.Upper)
	case b.Whole && math.Ceil(b.Lower) > b.Upper:
		return invalidSpec("column %s has no whole number from %v to %v; widen its bounds", quote(b.Column), b.Lower, b.Upper)
	}
	return nil
}
