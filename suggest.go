package accrete

import (
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/optimize"
)

// Suggest returns the points to try next: a row for each, with a column for each
// bound. Until the model has learned two rows for each bound, and two more, the
// points fill the space evenly instead. A row learned without a target is a failed
// trial, and the search keeps away from where trials fail.
//
// Suggest changes nothing in the model, so the same search gives the same points
// until another row is learned. Its errors are [ErrSpec] unless Given or Pending is faulty.
func (m *Model) Suggest(search Search) (*Table, error) {
	if err := optimize.Resolve(&search, m.spec.Target); err != nil {
		return nil, err
	}
	m.mu.RLockSlow()
	defer m.mu.RUnlockSlow()
	_, ok := m.trainer.Learner.(Suggester)
	switch {
	case !ok:
		return nil, fault.Spec("the %s learner cannot suggest points; learn a model with `learner=gp`", m.kind.Name)
	case !m.trainer.Goal.Numeric():
		return nil, fault.Spec("the model's goal is %s, and suggesting needs a number to improve; "+
			"learn a model with `goal=regress`", m.trainer.Goal)
	}
	var points *Table
	err := m.trainer.Informed(func(l Learner) (err error) {
		points, err = optimize.Suggest(search, l.(Suggester).Surrogate(&search, m.trainer.Schema), m.schema, m.trainer.Rows)
		return err
	})
	return points, err
}
