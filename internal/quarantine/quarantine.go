// Package quarantine keeps rows whose numeric targets are wildly unlike all before from a learner,
// until the change has proved lasting. So a batch in the wrong unit does no harm.
package quarantine

import (
	"math"
	"slices"

	"example.com/accrete/internal/schema"
	"example.com/accrete/learner"
)

const (
	// No target is judged by fewer rows.
	leastRows = 100

	// One extreme is set aside at each end, so that a lone outlier widens nothing. Amid wild
	// rows all the kept ones are, as the rest of their batch is likely to be wrong too.
	keptExtremes = 8

	// A target is wild so many widths outside the span, or at so small a share of its low end.
	wildWidths, leastShrinkage = 4, 8

	// Heavy tails bring wild rows one or two at a time. Those are let through once so many
	// ordinary rows have followed, unless they are absurd.
	loneRows, calmRows, absurdWidths = 2, 16, 30

	// A change has lasted when it has been seen on so many occasions, which together span a
	// share of the rows so far, within limits.
	occasions, lastingShare, shortestLasting, longestLasting = 16, 10, 384, 2048

	// Rows are given up if nothing like them has come in so many times that span.
	expiry = 8

	// So many wild rows of a category that no ordinary row had are a new group, such as a larger shop.
	groupRows, mostGroups = 8, 256
)

// A Quarantine screens the labelled rows on their way to a learner.
type Quarantine struct {
	Schema *schema.Schema
	Budget int64 // in bytes; past it the oldest rows are given up

	held     []schema.Row
	tasks    []task
	met      []int   // by input: the categories that ordinary rows have had
	groups   []group // whose rows pass
	released []schema.Row
	stretch  learner.Batch
}

// A task is what is known of the targets of one.
type task struct {
	span
	run       int   // wild rows since the last calm
	absurd    bool  // one of them is
	wasTiny   bool  // the last target was far too small
	calm      int64 // rows since the last wild one
	trailing  int   // of those, the ones that are held
	occasions int
	sinceLast int64 // rows since the last occasion
}

type group struct{ input, category int }

// Feed calls learn with each stretch of b and its place there, after taking the weight from the
// rows that must wait. Between stretches it calls late with any that need wait no longer. A nil
// quarantine holds no row.
func (q *Quarantine) Feed(
	b *learner.Batch, learn func(*learner.Batch, int) error, late func(*learner.Batch) error,
) error {
	if q == nil {
		return learn(b, 0)
	}
	for from, to := 0, 0; from < b.Len(); from = to {
		for ; to < b.Len() && len(q.released) == 0; to++ {
			if notes := b.Notes(to); notes.Weight > 0 && !math.IsNaN(notes.Label) {
				q.screen(b.Row(to), notes)
			}
		}
		q.stretch = b.Slice(from, to)
		if err := learn(&q.stretch, from); err != nil {
			return err
		}
		if rows := q.released; len(rows) > 0 {
			var batch learner.Batch
			q.Schema.Fill(&batch, rows)
			q.released = nil
			if err := late(&batch); err != nil {
				return err
			}
		}
	}
	return nil
}

// Seed starts a quarantine that has seen no row from those that a learner stores, as after a merge.
func (q *Quarantine) Seed(l learner.Learner) {
	if keeper, ok := l.(learner.RowKeeper); ok && q != nil && q.tasks == nil {
		for x, notes := range keeper.StoredRows() {
			if !math.IsNaN(notes.Label) {
				q.admit(x, &notes)
			}
		}
	}
}

// Rows returns those that are held, oldest first.
func (q *Quarantine) Rows() []schema.Row {
	if q == nil {
		return nil
	}
	return q.held
}

func (q *Quarantine) task(index int) *task {
	q.tasks = append(q.tasks, make([]task, max(0, index+1-len(q.tasks)))...)
	return &q.tasks[index]
}

func (q *Quarantine) screen(x []float64, notes *learner.Notes) {
	t, widths := q.task(notes.Task), 0.0
	excused := notes.Stored != nil || slices.ContainsFunc(q.groups, func(g group) bool { return g.has(x) })
	if t.rows >= leastRows && !excused {
		widths = t.beyond(notes.Label, 1)
		tiny := t.tiny(notes.Label)
		if tiny && (t.wasTiny || t.run > 0) { // a lone one does no harm
			widths = max(widths, wildWidths)
		}
		t.wasTiny = tiny
	}
	t.sinceLast++
	if widths < wildWidths {
		if t.calm++; t.run > loneRows && !excused && t.beyond(notes.Label, keptExtremes-1) > 0 {
			q.hold(x, notes)
			t.trailing++
		} else {
			q.admit(x, notes)
		}
		q.settle(notes.Task)
		return
	}
	t.run, t.absurd, t.calm, t.trailing = t.run+1, t.absurd || widths > absurdWidths, 0, 0
	if t.occasions == 0 || occasions*t.sinceLast >= t.lasting() {
		t.occasions, t.sinceLast = t.occasions+1, 0
	}
	q.hold(x, notes)
	if t.occasions > occasions {
		*t = task{span: t.span}
		q.release(0, func(r *schema.Row) bool { return r.Task == notes.Task })
	} else {
		q.findGroup(x, t)
	}
}

func (t *task) lasting() int64 { return min(max(t.rows/lastingShare, shortestLasting), longestLasting) }

func (g group) has(x []float64) bool { return x[g.input] == float64(g.category) }

func (q *Quarantine) admit(x []float64, notes *learner.Notes) {
	q.task(notes.Task).add(notes.Label)
	for j, in := range q.Schema.Inputs()[:len(x)] {
		if in.Categorical && !math.IsNaN(x[j]) {
			q.met = append(q.met, make([]int, max(0, j+1-len(q.met)))...)
			q.met[j] = max(q.met[j], int(x[j])+1) // they are numbered as they come
		}
	}
}

func (q *Quarantine) hold(x []float64, notes *learner.Notes) {
	q.held, notes.Weight = append(q.held, q.Schema.NewRow(x, *notes)), 0
	if most := max(groupRows, min(longestLasting, int(q.Budget/q.held[0].Size()))); len(q.held) > most {
		q.held = slices.Delete(q.held, 0, len(q.held)-most)
	}
}

// settle ends a task's run of wild rows once it is calm, and gives up its rows once it has long been.
func (q *Quarantine) settle(index int) {
	t := &q.tasks[index]
	if t.run > 0 && t.calm == calmRows {
		innocent := t.trailing
		if t.run <= loneRows && !t.absurd {
			innocent, t.occasions = t.run, max(0, t.occasions-1)
		}
		from := len(q.held)
		for ; innocent > 0 && from > 0; innocent -= count(q.held[from].Task == index) {
			from--
		}
		q.release(from, func(r *schema.Row) bool { return r.Task == index })
		t.run, t.absurd = 0, false
	}
	if t.calm == expiry*t.lasting() {
		q.held = slices.DeleteFunc(q.held, func(r schema.Row) bool { return r.Task == index })
		t.occasions = 0
	}
}

// findGroup releases the rows of any new category of x that enough of the latest held rows share.
func (q *Quarantine) findGroup(x []float64, t *task) {
	latest := q.held[max(0, len(q.held)-groupRows*groupRows):]
	for j, in := range q.Schema.Inputs()[:len(x)] {
		if !in.Categorical || j >= len(q.met) || !(x[j] >= float64(q.met[j])) || len(q.groups) == mostGroups {
			continue
		}
		inGroup, rows := func(r *schema.Row) bool { return q.Schema.Input(r, j) == x[j] }, 0
		for i := range latest {
			rows += count(inGroup(&latest[i]))
		}
		if rows >= groupRows {
			q.groups, t.run, t.absurd = append(q.groups, group{j, int(x[j])}), 0, false
			q.release(0, inGroup)
			return
		}
	}
}

// release frees some of the held rows, from the given one on.
func (q *Quarantine) release(from int, which func(*schema.Row) bool) {
	kept := q.held[:from]
	for _, r := range q.held[from:] {
		if which(&r) {
			q.released = append(q.released, r)
			q.tasks[r.Task].add(r.Label)
		} else {
			kept = append(kept, r)
		}
	}
	q.held = kept
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
