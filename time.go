package accrete

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"example.com/accrete/internal/entity"
	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/intake"
	"example.com/accrete/internal/phrase"
	"example.com/accrete/internal/schema"
	"example.com/accrete/internal/timeline"
	"example.com/accrete/internal/train"
	"example.com/accrete/internal/waiting"
	"example.com/accrete/learner"
)

// TimeOf returns the time of the row-th row that the model took in, counting from 1. It is zero
// without [Spec.Time]. Once there have been 65,536 times, or fewer under a small budget, an old
// row may get that of a row a little before it.
func (m *Model) TimeOf(row int64) Time {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.timeOf(row)
}

func (m *Model) timeOf(row int64) Time {
	if m.trainer.Clock == nil {
		return Time{}
	}
	return m.trainer.Clock.Line.At(row)
}

func (s *Spec) timeDelay() timeline.Span {
	span, _ := timeline.ParseSpan(s.TimeDelay) // resolve has checked it
	return span
}

func (m *Model) newClock() *train.Clock {
	s := &m.spec
	c := &train.Clock{Delay: s.timeDelay().Length, Delayed: s.TimeDelay != "" || s.LabelTime != "", Copy: m.copyLearner}
	c.Line.Budget, c.Held.Budget, c.Held.Schema = s.timelineBudget(), s.pendingBudget(), m.schema
	return c
}

func (m *Model) copyLearner() (Learner, error) {
	var state bytes.Buffer
	if err := m.trainer.Learner.Encode(&state); err != nil {
		return nil, err
	}
	return m.decodeLearner(io.NewSectionReader(bytes.NewReader(state.Bytes()), 0, int64(state.Len())))
}

// timeForm says what the column of times holds, once that is known.
func (m *Model) timeForm() string {
	return map[learner.TimeForm]string{learner.PlainTime: "numbers", learner.LocalTime: "dates"}[m.schema.TimeForm()]
}

// timesToLearn reads the rows' times as learning will. Any fault is left for that to report.
func (m *Model) timesToLearn(t *Table) []float64 {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var b schema.Binding
	b.BindToSpell(m.schema, t, m.kind.Goals)
	return b.Times(t.Len())
}

// inOrderOfTime sorts rows that are to be predicted, with those that have no time last. It returns
// where each was, or nil if none has moved.
func (m *Model) inOrderOfTime(t *Table) (*Table, []int) {
	var b schema.Binding
	if m.spec.Time == "" || !m.kind.HasTarget() || t.Len() < 2 || b.Bind(m.schema, t) != nil || b.Spell() != nil {
		return t, nil
	}
	times, rows := b.Times(t.Len()), make([]int, t.Len())
	for row, at := range times {
		if rows[row] = row; math.IsNaN(at) {
			times[row] = math.Inf(1)
		}
	}
	if slices.IsSorted(times) {
		return t, nil
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(times[a], times[b]) })
	return intake.Pick(t, rows), rows
}

// checkTimes finds any reason why the labels of a table that is to be learned cannot be placed in time.
func (m *Model) checkTimes(b *schema.Binding, call learnCall) error {
	s := &m.spec
	if s.Time == "" {
		return nil
	}
	optional := s.TimeDelay != "" || call.Predicted != nil
	return cmp.Or(b.CheckDelay(s.TimeDelay, s.timeDelay().Plain), b.CheckLabelTimes(optional))
}

// placeRows gives the rows of the block that has just been encoded, which starts at row from, their
// times and histories.
func (m *Model) placeRows(b *schema.Binding, from int, pass *train.Pass) {
	if m.trainer.Clock == nil && m.entities == nil {
		return
	}
	s := &m.scratch
	pass.Times, pass.Due = s.times[:min(from, len(s.times))], s.due[:min(from, len(s.due))]
	for i := range s.block.Len() {
		r := m.stamp(&s.block, i, s.block.Notes(i).Origin.Row, pass.Labels[from+i], b.LabelTime(from+i), pass)
		if m.entities != nil {
			r.Entity = b.Entity(from + i)
			m.recall(&s.block, i, r, pass)
		}
	}
	s.times, s.due = pass.Times, pass.Due
}

// stamp adds to the pass the times of row i of a block, which has this number in the stream, and returns them.
func (m *Model) stamp(block *Batch, i int, number int64, label float64, labelTime Time, pass *train.Pass) entity.Row {
	r, clock := numbered(number), m.trainer.Clock
	if r.Label = label; clock == nil {
		return r
	}
	r.Time, r.Due = clock.Stamp(pass, number, block.Time(i), labelTime, label)
	r.Wall = clock.Line.Last().Wall()
	if wait := r.Due - r.Time; m.spec.LabelTime != "" {
		stored := float32(min(wait, math.MaxFloat32/2))
		if float64(stored) < wait { // so that the label is never early
			stored = math.Nextafter32(stored, math.MaxFloat32)
		}
		block.Notes(i).Origin.Wait = stored
	}
	return r
}

// placeAgain is [Model.placeRows] for stored rows. Their histories are worked out afresh if asked.
func (m *Model) placeAgain(rows []schema.Row, pass *train.Pass, histories bool) {
	block, number := &m.scratch.block, m.trainer.Rows
	for i := range rows {
		var labelTime Time
		if row := &rows[i]; m.spec.LabelTime != "" && !row.Time.IsZero() {
			labelTime = row.Time
			labelTime.Value += float64(row.Origin.Wait)
		}
		number = max(number+1, rows[i].Origin.Row)
		r := m.stamp(block, i, number, rows[i].Label, labelTime, pass)
		if !histories || m.entities == nil || rows[i].Stored != nil && rows[i].Stored.StandIn {
			pass.Latest = append(pass.Latest, entity.Latest{Label: math.NaN()})
			continue
		}
		for j, in := range m.schema.Inputs() {
			if in.History {
				block.Row(i)[j] = in.Absent()
			}
		}
		r.Entity = m.schema.EntityOf(&rows[i])
		m.recall(block, i, r, pass)
	}
}

// heldRows returns the rows that wait for their time.
func (m *Model) heldRows() (rows []*waiting.Row, err error) {
	if clock := m.trainer.Clock; clock != nil {
		err = clock.Held.Each(waiting.Start, func(row *waiting.Row) bool {
			rows = append(rows, row)
			return true
		})
	}
	return rows, err
}

// describe returns the learner's tables.
func (m *Model) describe() (tables map[string]*Table) {
	describe := func(l Learner) error {
		tables = l.Describe(&m.schema.View)
		return nil
	}
	if m.trainer.Informed(describe) != nil { // predicting reports why
		_ = describe(m.trainer.Learner)
	}
	return tables
}

func (m *Model) summariseTimes(s *Summary) {
	c := m.trainer.Clock
	if c == nil {
		return
	}
	s.Bytes, s.Since, s.Until = s.Bytes+c.Size(), c.Line.First().String(), c.Line.Last().String()
	if c.Undated > 0 {
		s.Doubts = append(s.Doubts, fmt.Sprintf("column %s gave no time for %s, which took that of the row before",
			fault.Quote(m.spec.Time), phrase.Counted(c.Undated, "row")))
	}
	if wait := c.CommonWait(); wait > c.Delay {
		length := phrase.Rounded(wait)
		if m.schema.TimeForm() != learner.PlainTime {
			length = phrase.Rounded(wait/(24*time.Hour).Seconds()) + " days"
		}
		s.Doubts = append(s.Doubts, fmt.Sprintf("by column %s, some labels come sooner than others; "+
			"so that the newest rows are a fair sample, every row waits at least %s", fault.Quote(m.spec.LabelTime), length))
	}
	if c.Late > 0 {
		s.Doubts = append(s.Doubts, fmt.Sprintf("the scores leave out %s that came after later labels were learned; "+
			"to score such rows, give them in order of %s, or in one file", phrase.Counted(c.Late, "row"),
			fault.Quote(m.spec.Time)))
	}
}
