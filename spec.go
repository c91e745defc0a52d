package accrete

import (
	"cmp"
	"maps"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema"
	"example.com/accrete/internal/timeline"
	"example.com/accrete/learner"
)

// A Spec says what to learn. Only Target is required, and only if the kind has
// one. A model keeps its spec for life.
type Spec struct {
	Target string `json:"target"`
	Goal   Goal   `json:"goal,omitempty"` // inferred from the labels if empty
	Task   string `json:"task,omitempty"` // the column that names each row's task

	// Sequence is the column that names each row's sequence, for a kind that
	// reads them. Without it, all rows form one. For the forest it names the row's
	// entity, such as a customer or a store, whose history becomes further inputs.
	Sequence string `json:"sequence,omitempty"`

	// Time is the column that says when each row happened: a date, or a plain number such as a year.
	Time string `json:"time,omitempty"`

	// TimeDelay, such as 3d or 90m, says how long after its row's time each label becomes known.
	// LabelTime is the column that says when, and is never an input. With both, the delay is
	// for the labels whose cell is blank, and no row is learned sooner.
	TimeDelay string `json:"time_delay,omitempty"`
	LabelTime string `json:"label_time,omitempty"`

	// Ahead is how many steps a kind that forecasts learns to look ahead. It needs Time.
	Ahead int `json:"ahead,omitempty"`

	// RowWeight is the column that says how much each row counts, as [Table.Weights]
	// does. It is not an input, and predicting does not need it.
	RowWeight string `json:"row_weight,omitempty"`

	// These lists of columns override what would be inferred.
	Ignore      []string `json:"ignore,omitempty"`
	Categorical []string `json:"categorical,omitempty"`
	Numeric     []string `json:"numeric,omitempty"`
	Text        []string `json:"text,omitempty"`

	// Decimal, "point" or "comma", says how to read 1,234. DateOrder, "dmy" or
	// "mdy", says how to read 03/04/2025. Both are inferred if empty.
	Decimal   string `json:"decimal,omitempty"`
	DateOrder string `json:"date_order,omitempty"`

	Params    Params  `json:"params"`
	Seed      uint64  `json:"seed"`
	MaxMemory int64   `json:"max_memory"` // in bytes; 0 means 256 MiB
	Batch     int     `json:"batch"`      // rows per update; 0 leaves it to the learner
	Delay     int     `json:"delay"`      // each label becomes known this many rows late
	Level     float64 `json:"level"`      // the share that intervals cover; 0 means 0.9
}

const (
	defaultMaxMemory = 256 << 20
	leastMaxMemory   = 1 << 20
	defaultLevel     = 0.9
	maxDelay         = 100_000
	maxBatch         = 100_000
)

// The budget is divided in fixed shares, so that what a learner keeps does not
// depend on how far the schema has read ahead. The rest is for the metrics.
func (s *Spec) learnerBudget() int64  { return s.MaxMemory / 4 * 3 }
func (s *Spec) pendingBudget() int64  { return s.MaxMemory / 8 }
func (s *Spec) categoryBudget() int64 { return s.MaxMemory / 16 }
func (s *Spec) logBudget() int64      { return s.MaxMemory / 32 }
func (s *Spec) driftBudget() int64    { return s.MaxMemory / 32 }

func (s *Spec) entityBudget() int64   { return s.MaxMemory / 4 } // out of the learner's
func (s *Spec) timelineBudget() int64 { return s.MaxMemory / 128 }

// intakeBudget is for each store of rows that are read ahead, which are no part of the model.
func (s *Spec) intakeBudget() int64 { return s.MaxMemory / 16 }

func (s *Spec) clone() Spec {
	c := *s
	c.Ignore, c.Categorical = slices.Clone(s.Ignore), slices.Clone(s.Categorical)
	c.Numeric, c.Text = slices.Clone(s.Numeric), slices.Clone(s.Text)
	c.Params = maps.Clone(s.Params)
	return c
}

// resolve returns a checked copy of s with its defaults filled in.
func (s *Spec) resolve(kind *Kind) (Spec, error) {
	r := s.clone()
	r.MaxMemory = cmp.Or(r.MaxMemory, defaultMaxMemory)
	r.Batch = cmp.Or(r.Batch, kind.Batch, 1)
	r.Level = cmp.Or(r.Level, defaultLevel)
	if !kind.HasTarget() || kind.Forecasts {
		r.Goal = cmp.Or(r.Goal, kind.Goals[0])
	}
	switch {
	case slices.ContainsFunc(r.Categorical, r.isTarget):
		r.Goal = cmp.Or(r.Goal, Classify)
	case slices.ContainsFunc(r.Numeric, r.isTarget):
		r.Goal = cmp.Or(r.Goal, Regress)
	}
	var err error
	r.Params, err = learner.ResolveParams("the "+kind.Name+" learner", kind.Params, s.Params)
	declared := r.declared(kind)
	err = cmp.Or(r.checkAhead(kind), r.checkGoal(kind), r.checkRanges(), r.resolveDelay(), declared.Check(), err)
	return r, err
}

func (s *Spec) isTarget(name string) bool {
	return s.Target != "" && cell.Trim(name) == cell.Trim(s.Target)
}

func (s *Spec) checkGoal(kind *Kind) error {
	switch {
	case len(kind.Goals) == 0 || kind.New == nil:
		return fault.Spec("the kind %q is incomplete; give it goals and a New function", kind.Name)
	case kind.HasTarget() && cell.Trim(s.Target) == "":
		return fault.Spec("the %s learner needs a target; name the column to predict (`target`)", kind.Name)
	case !kind.HasTarget() && s.Target != "":
		return fault.Spec("the %s learner has no target; to keep column %s out of the model, ignore it instead (`ignore`)",
			kind.Name, fault.Quote(s.Target))
	case !kind.HasTarget() && (s.Delay != 0 || s.TimeDelay != ""):
		return fault.Spec("the %s learner has no labels to delay; leave out `delay`", kind.Name)
	case !kind.Sequences && !kind.Histories && s.Sequence != "":
		return fault.Spec("the %s learner does not read sequences; leave out `sequence`, or ignore column %s (`ignore`)",
			kind.Name, fault.Quote(s.Sequence))
	case s.Goal != "" && !slices.Contains(kind.Goals, s.Goal):
		return fault.Spec("the %s learner has no goal %q; use one of %s", kind.Name, s.Goal, fault.List(kind.Goals))
	}
	return nil
}

func (s *Spec) checkRanges() error {
	switch {
	case s.MaxMemory < leastMaxMemory:
		return fault.Spec("the memory budget is %d bytes; allow at least 1 MiB", s.MaxMemory)
	case s.Batch < 1 || s.Batch > maxBatch:
		return fault.Spec("the batch is %d rows; use 1 to %d", s.Batch, maxBatch)
	case s.Delay < 0 || s.Delay > maxDelay:
		return fault.Spec("the delay is %d rows; use 0 to %d", s.Delay, maxDelay)
	}
	return checkLevel(s.Level)
}

// resolveDelay puts the delay in time in its usual form.
func (s *Spec) resolveDelay() error {
	span, err := timeline.ParseSpan(s.TimeDelay)
	switch s.TimeDelay = span.String(); {
	case s.Time == "" && s.TimeDelay != "":
		return fault.Spec("a delay of %s needs each row's time; name its column (`time`)", s.TimeDelay)
	case s.LabelTime != "" && (s.Time == "" || s.Target == ""):
		return fault.Spec("the times of labels need a target and each row's own time; name both (`target`, `time`)")
	}
	return err
}

func checkLevel(level float64) error {
	if !(level > 0 && level < 1) {
		return fault.Spec("the level is %v; use a share between 0 and 1, such as 0.9", level)
	}
	return nil
}

// declared returns the part of s that concerns the schema.
func (s *Spec) declared(kind *Kind) schema.Declared {
	// To give the target a type that agrees with the goal says nothing more.
	categorical, numeric := s.Categorical, s.Numeric
	if s.Goal == Classify {
		categorical = slices.DeleteFunc(slices.Clone(categorical), s.isTarget)
	} else {
		numeric = slices.DeleteFunc(slices.Clone(numeric), s.isTarget)
	}
	return schema.Declared{
		Goal: s.Goal, Target: s.Target, Task: s.Task, Sequence: s.Sequence, RowWeight: s.RowWeight,
		Time: s.Time, LabelTime: s.LabelTime,
		Ignore: s.Ignore, Categorical: categorical, Numeric: numeric, Text: s.Text,
		Decimal: s.Decimal, DateOrder: s.DateOrder, WholeText: kind.Text, Terms: kind.Terms, Smooth: kind.Smooth,
		CategoryBudget: s.categoryBudget(), SequenceAsWritten: kind.Forecasts,
	}
}
