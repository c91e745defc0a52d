package accrete

// Rows wait in the queue for a late label, or to fill a batch.

// learnUntargeted is learnLabelled for a model with nothing to score, which
// therefore predicts only on request.
func (m *Model) learnUntargeted(block *Batch, from int, out *Prediction) error {
	s := &m.scratch
	for at := 0; at < block.Len(); at += s.slice.Len() {
		s.slice = block.slice(at, min(at+m.spec.Batch-m.pending.len(), block.Len()))
		if out != nil {
			m.reset(&s.answers, s.slice.Len())
			m.learner.Predict(&s.slice, m.learningQuery(), &s.answers)
			out.insert(from+at, &s.answers)
		}
		if err := m.enqueue(&s.slice); err != nil {
			return err
		}
	}
	return nil
}

// enqueue takes in rows that have no label, and learns them if they fill a batch.
func (m *Model) enqueue(b *Batch) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range b.Len() {
		m.rows++
		m.pending.push(b, i, nil, &m.spec)
	}
	return m.learnIfFull()
}

func (m *Model) learnIfFull() error {
	if m.pending.len() < m.spec.Delay+m.spec.Batch {
		return nil
	}
	return m.learnDue()
}

// flush learns a partial batch.
func (m *Model) flush() error {
	if m.pending.len() <= m.spec.Delay {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.learnDue()
}

// learnDue learns the pending rows whose labels are now known.
func (m *Model) learnDue() error {
	due := &m.scratch.due
	m.pending.pop(due, m.schema, m.pending.len()-m.spec.Delay)
	due.lock = &m.mu
	for i := range due.Len() {
		m.reveal(due.Label(i))
	}
	err := m.learner.Learn(due)
	if !m.goal().hasTarget() {
		m.census.Take(m.rows, func() int { return len(m.featureIDs()) + len(m.componentIDs()) })
	}
	return err
}

// learnPending learns the rows that are waiting, even if their labels are not due.
// The model must not be shared yet.
func (m *Model) learnPending() error {
	if m.pending.len() == 0 {
		return nil
	}
	var due Batch
	m.pending.pop(&due, m.schema, m.pending.len())
	return m.learner.Learn(&due)
}
