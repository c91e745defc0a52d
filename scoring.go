package accrete

import (
	"math"
	"time"
)

// Rows with a target are predicted, scored and then learned, a slice at a time.

const (
	// sliceRows is how many rows a [RowLearner] takes before predictions get a turn.
	// While they are being asked for, it takes one.
	sliceRows = 256

	// courtesy is how long it then stands back, if several came at once.
	courtesy = 100 * time.Microsecond
)

// learnLabelled scores and learns a block that starts at row from of its table.
// The table's predictions go to out, unless that is nil.
func (m *Model) learnLabelled(block *Batch, from int, out *Prediction) error {
	s, offset := &m.scratch, from
	if out == nil {
		out, offset = &s.answers, 0
		m.reset(out, block.Len())
	}
	for at := 0; at < block.Len(); at += s.slice.Len() {
		end := min(at+m.nextSlice(), block.Len())
		s.slice, s.answered = block.slice(at, end), out.slice(offset+at, offset+end)
		if err := m.learnSlice(&s.slice, s.labels[from+at:from+end], &s.answered); err != nil {
			return err
		}
	}
	return nil
}

// rowLearner returns the learner if each label follows its own prediction at once
// and it can take both in one step.
func (m *Model) rowLearner() RowLearner {
	if learner, ok := m.learner.(RowLearner); ok && m.spec.Batch == 1 && m.spec.Delay == 0 {
		return learner
	}
	return nil
}

// nextSlice returns how many rows can be predicted before any must be learned.
func (m *Model) nextSlice() int {
	if s := &m.scratch; m.rowLearner() != nil {
		s.sliceRows = min(2*s.sliceRows+1, sliceRows)
		askers := m.askers.Swap(0)
		if askers > 0 {
			s.sliceRows = 1
		}
		if askers > 1 { // they are queueing, so let the next ones by too
			time.Sleep(courtesy)
		}
		return s.sliceRows
	}
	return m.spec.Batch + m.spec.Delay - m.pending.len()
}

func (m *Model) learnSlice(b *Batch, labels []float64, out *Prediction) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	q := m.learningQuery()
	if learner := m.rowLearner(); learner != nil {
		b.setLabels(labels)
		b.lock = &m.mu
		if err := learner.PredictThenLearn(b, q, out); err != nil {
			return err
		}
		for i, label := range labels {
			m.score(out, i, label)
			m.reveal(label)
		}
		return nil
	}

	memos := resize(m.scratch.memos, b.Len())
	m.scratch.memos = memos
	for i := range memos {
		memos[i] = memos[i][:0]
	}
	if learner, ok := m.learner.(LateLearner); ok {
		learner.PredictWithMemos(b, q, out, memos)
	} else {
		m.learner.Predict(b, q, out)
	}
	b.setLabels(labels)
	for i, label := range labels {
		m.score(out, i, label)
		m.pending.push(b, i, memos[i], &m.spec)
	}
	return m.learnIfFull()
}

func (m *Model) score(out *Prediction, i int, label float64) {
	if s := &m.scratch; s.earlier != nil {
		out, i = s.earlier, int(m.rows-s.earlierFrom)
	}
	if m.rows++; !math.IsNaN(label) {
		m.tracker.Score(m.rows, out.outcome(i, label))
	}
}

func (m *Model) reveal(label float64) {
	if !math.IsNaN(label) {
		m.tracker.Reveal(label)
	}
}
