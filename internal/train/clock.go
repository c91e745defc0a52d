package train

import (
	"math"
	"slices"

	"example.com/accrete/internal/codec"
	"example.com/accrete/internal/timeline"
	"example.com/accrete/internal/waiting"
	"example.com/accrete/learner"
)

// A row is too late to be scored if so many labels that were not yet known at its time have been
// learned. Fewer are the ordinary jitter of a live stream, or rows whose dates are slips.
const lateLabels = 16

// Rows with one time are counted up to this many, which no far answer is older than.
const mostBeside = 1024

// Never is the time of the rows that come before any has one. They wait for nothing.
const Never = -math.MaxFloat64

// A Clock is the part of a trainer whose rows have times. A label is learned just before the first
// row whose time is later than the label's own, so rows with one time do not see each other's.
type Clock struct {
	Delay   float64 // the least time from a row's to its being learned
	Delayed bool    // labels may come after their rows' times

	// Copy returns a learner with the state of the trainer's.
	Copy func() (learner.Learner, error)

	Line timeline.Line
	Held waiting.Queue

	Undated int64 // rows that had no time
	Late    int64 // labelled rows that came too late to be scored

	learned []float64 // the latest times of the labels learned, rising
	beside  int       // how many rows are released with the one that is being learned, up to mostBeside
	waits   waits
	ahead   ahead
}

// Stamp notes the time of the stream's row-th row, and adds it to the pass. It returns the value of
// that time, which is the last row's if it has none, and when the label is known.
func (c *Clock) Stamp(pass *Pass, row int64, t, labelTime learner.Time, label float64) (at, known float64) {
	if c.Line.Add(row, t); t.IsZero() {
		c.Undated++
	}
	if wait := c.CommonWait(); wait > 0 && c.Line.Last().Value <= c.Line.First().Value+wait {
		pass.early = append(pass.early, len(pass.Times))
	}
	if !c.Delayed {
		label = math.NaN() // there is no wait to note
	}
	at, known, due := c.waits.place(c.Line.Last(), labelTime, label, c.Delay)
	pass.Times, pass.Due = append(pass.Times, at), append(pass.Due, due)
	return at, known
}

// CommonWait returns how long rows are held because their labels' waits depend on the labels, or 0.
func (c *Clock) CommonWait() float64 { return c.waits.common() }

// nextInTime learns what is known by the time of the next row, and is then [Trainer.nextSlice].
func (t *Trainer) nextInTime(pass *Pass, from, left int) (rows int, hold bool, err error) {
	c, times, due := t.Clock, pass.Times[from:][:left], pass.Due[from:][:left]
	// The labels of earlier predictions have really come.
	if pass.Earlier != nil || times[0] == Never {
		for room := min(left, t.room()); rows < room && (pass.Earlier != nil || times[rows] == Never); {
			rows++
		}
		return rows, false, nil
	}
	if err := t.release(times[0]); err != nil {
		return 0, false, err
	}
	most := min(left, t.Lock.nextRows())
	if c.Held.Len() == 0 && t.rowLearner() != nil { // a row that is due before the next need not wait
		for rows < min(most, left-1) && due[rows] < times[rows+1] {
			rows++
		}
		if rows > 0 {
			return rows, false, nil
		}
	}
	next := due[0]
	if first, ok := c.Held.First(); ok {
		next = min(next, first.Due)
	}
	for rows = 1; rows < most && times[rows] <= next; rows++ {
		next = min(next, due[rows])
	}
	return rows, true, nil
}

// scoreAndHold ends [Trainer.scoreAndLearn].
func (t *Trainer) scoreAndHold(b *learner.Batch, from int, pass *Pass, out *learner.Prediction, hold bool) (err error) {
	c := t.Clock
	for i := range b.Len() {
		b.Notes(i).Label = pass.Labels[from+i]
		t.score(pass, from+i, out, i)
		row := &waiting.Row{Key: waiting.Key{Due: pass.Due[from+i], Number: t.Rows}}
		if row.Set(b, i); !hold {
			row.Memo = slices.Clone(t.memos[i])
			t.Pending.Add(&row.Row)
			c.passed(pass, from+i)
			continue
		}
		if row.Compare(c.ahead.last) < 0 {
			c.DropAhead()
		}
		if failed := c.Held.Push(row, t.memos[i]); failed != nil {
			err = failed
		}
	}
	if err != nil {
		return err
	}
	return t.learnIfFull()
}

// release learns the held rows whose labels were known before a time.
func (t *Trainer) release(until float64) error {
	c := t.Clock
	if c == nil || !c.isDue(until) {
		return nil
	}
	defer func() { c.beside = 0 }()
	c.beside = -1
	err := c.Held.Each(waiting.Start, func(row *waiting.Row) bool {
		if row.Due < until {
			c.beside++
		}
		return row.Due < until && c.beside < mostBeside
	})
	if err != nil {
		return err
	}
	for c.isDue(until) {
		if err := t.releaseSome(until, t.room()); err != nil {
			return err
		}
	}
	return nil
}

func (c *Clock) isDue(until float64) bool {
	first, ok := c.Held.First()
	return ok && first.Due < until
}

func (t *Trainer) releaseSome(until float64, most int) error {
	t.Lock.Lock()
	defer t.Lock.Unlock()
	c := t.Clock
	for ; most > 0 && c.isDue(until); most-- {
		row, err := c.Held.Pop()
		if err != nil {
			return err
		}
		if c.beside == 0 && row.Number == t.Rows && t.rowLearner() != nil {
			row.Memo = nil // it is learned as it would be if its table had gone on
		}
		t.Pending.Add(&row.Row)
		c.note(row.Due, row.Label)
		t.keepAhead(row)
	}
	return t.learnIfFull()
}

// passed follows a row of the pass that goes to the learner without being held.
func (c *Clock) passed(pass *Pass, row int) {
	if c == nil {
		return
	}
	if c.DropAhead(); pass.Earlier == nil {
		c.note(pass.Due[row], pass.Labels[row])
	}
}

// note records the time of a label that is learned.
func (c *Clock) note(due, label float64) {
	if math.IsNaN(label) || due == Never {
		return
	}
	at, _ := slices.BinarySearch(c.learned, due)
	c.learned = slices.Insert(c.learned, at, due)
	c.learned = slices.Delete(c.learned, 0, max(0, len(c.learned)-lateLabels))
}

// excuses reports whether a row goes unscored: as a delay has let no fair sample of labels through yet,
// or as the learner knows too much of the row's future.
func (c *Clock) excuses(pass *Pass, row int) bool {
	if c == nil || pass.Earlier != nil || math.IsNaN(pass.Labels[row]) || pass.Times[row] == Never {
		return false
	}
	late := len(c.learned) == lateLabels && c.learned[0] >= pass.Times[row]
	if late {
		c.Late++
	}
	_, early := slices.BinarySearch(pass.early, row)
	return late || early || c.Delayed && len(c.learned) == 0
}

// Inherit tells the clock of a merged model how far a site's has run.
func (c *Clock) Inherit(site *Clock) {
	for i := 0; c != nil && i < len(site.learned); i++ {
		c.note(site.learned[i], 0)
	}
}

// DropTimes forgets the times of all rows, and of all labels but one. No row may be held.
func (c *Clock) DropTimes() {
	if c == nil {
		return
	}
	c.Line.Clear()
	c.waits = waits{}
	for i := range c.learned {
		c.learned[i] = c.learned[0]
	}
}

// Size returns roughly how many bytes the clock holds.
func (c *Clock) Size() int64 { return c.Line.Size() + c.Held.Size() }

// Code encodes or decodes the clock of a stream of so many rows.
func (c *Clock) Code(coder *codec.Coder, rows int64) {
	coder.Version(1)
	c.Line.Code(coder, rows)
	coder.Count(&c.Undated)
	coder.Count(&c.Late)
	coder.Finites(&c.learned)
	coder.Check(len(c.learned) <= lateLabels && slices.IsSorted(c.learned), "times of labels")
	if c.Delayed {
		c.waits.code(coder)
	}
	c.Held.Code(coder, rows)
}
