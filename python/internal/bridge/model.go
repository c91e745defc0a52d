package bridge

import (
	"errors"
	"fmt"
	"sync/atomic"

	"example.com/accrete"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/learners"
)

// A model refuses all use after a panic, which may have left it locked or half changed.
type model struct {
	*accrete.Model
	broken atomic.Bool
}

func (m *model) use(work func(*accrete.Model) error) error {
	if m.broken.Load() {
		return fmt.Errorf("%w: an earlier failure spoiled this model; load it again from its file", errPanicked)
	}
	returned := false
	defer func() {
		if !returned {
			m.broken.Store(true)
		}
	}()
	err := work(m.Model)
	returned = true
	return err
}

func onModel(work func(*call, *accrete.Model) error) func(*call) error {
	return func(c *call) error {
		return lookup[model](c.Model).use(func(m *accrete.Model) error { return work(c, m) })
	}
}

// keep gives a new model the number that the caller chose, unless it has given up.
func (c *call) keep(m *accrete.Model, err error) error {
	if err != nil {
		return err
	}
	objects.Store(c.Result, &model{Model: m})
	if err := c.ctx.Err(); err != nil {
		Release(c.Result)
		return err
	}
	return nil
}

func newModel(c *call) error {
	kind, err := learners.Lookup(c.Learner)
	if err != nil {
		return err
	}
	return c.keep(accrete.New(kind, c.Spec))
}

func withoutRows(c *call, m *accrete.Model) error { return c.keep(m.WithoutRowsWith(c.RowFreeOptions)) }

func merge(c *call) error {
	models := make([]*accrete.Model, len(c.Models))
	for i, id := range c.Models {
		if err := lookup[model](id).use(func(m *accrete.Model) error { models[i] = m; return nil }); err != nil {
			return err
		}
	}
	merged, notes, err := accrete.Merge(models, c.Merge)
	if errors.Is(err, accrete.ErrOverlap) {
		return fmt.Errorf("%w, or accept this (`force`)", err)
	}
	c.note(notes...)
	return c.keep(merged, err)
}

// outline tells what Python needs in order to name columns and classes.
func outline(c *call, m *accrete.Model) error {
	s := m.Summary()
	c.Value = map[string]any{
		"learner": s.Learner, "goal": s.Goal, "target": s.Spec.Target, "rows": s.Rows,
		"columns": s.Columns, "classes": append([]string{}, s.Classes...), "inferred": s.GoalInferred,
		"wide": s.Wide,
	}
	return nil
}

// tryLabels tells the goal and the classes that a new model like m would make of a
// column of labels, so that Python need not know how they are read.
func tryLabels(c *call, m *accrete.Model) error {
	return c.withLabels(m.Kind(), m.Spec(), outline)
}

// withLabels calls work with a new model that has been shown the call's next table, of labels.
func (c *call) withLabels(kind accrete.Kind, spec accrete.Spec, work func(*call, *accrete.Model) error) error {
	trial, err := accrete.New(kind, accrete.Spec{Target: spec.Target, Goal: spec.Goal})
	if err != nil {
		return err
	}
	if err := trial.LearnWith(c.nextTable(), accrete.TableOptions{Rows: []int{}}); err != nil {
		return err
	}
	return work(c, trial)
}

// matchAmong is matchLabels for a model on a server, whose classes are the first table.
func matchAmong(c *call) error {
	kind, err := learners.Lookup(c.Learner)
	if err != nil {
		return err
	}
	return c.withLabels(kind, c.Spec, matchLabels)
}

// matchLabels tells the class that the model would take each of a column of names for, if any.
func matchLabels(c *call, m *accrete.Model) error {
	classes := []string{}
	for _, name := range c.nextTable().Columns[0].Text {
		class, _ := m.Class(name)
		classes = append(classes, class)
	}
	c.Value = classes
	return nil
}

func inspect(c *call, m *accrete.Model) error {
	c.Value = frontend.Inspect(m, m.Tables())
	return nil
}

func showTable(c *call, m *accrete.Model) error {
	t, err := frontend.Table(m.Tables(), c.Name)
	if err == nil {
		c.attach(t)
	}
	return err
}

func suggest(c *call, m *accrete.Model) error {
	c.Search.Pending = c.nextTable()
	if len(c.parts) > 0 {
		c.Search.Given = c.nextTable()
	}
	points, err := m.Suggest(c.Search)
	if err == nil {
		c.attach(points)
	}
	return err
}
