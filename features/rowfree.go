package features

// DropRows sums the stored rows into the archive, and forgets whatever rests on so
// few that it would spell one out.
func (l *learner) DropRows() {
	l.method.dropRows()
	l.sample, l.fits = sample{}, fits{}
}

// archiveAll empties the window.
func (m *windowed) archiveAll() {
	w := &m.window
	if len(w.rows) == 0 {
		return
	}
	if m.fresh > 0 {
		m.upkeep(0)
	}
	m.prepare(len(w.rows))
	m.fit.encode(w)
	m.fit.markOutliers(w, len(w.rows))
	m.fit.evict(w, len(w.rows))
	m.fresh = 0
	m.refresh()
}

func (m *windowed) dropRows() {
	m.archiveAll()
	w := &m.window
	for d := range w.columns {
		if c := &w.columns[d]; c.archived.Weight < leastUses {
			*c, w.origin[d], w.gain[d] = column{earlier: c.earlier}, 0, 0
			scaleColumn(m.fit.basis, d, 0)
			scaleColumn(m.fit.cross, d, 0)
		}
	}
	m.refresh()
}

func (f *filter) dropRows() {
	for k, s := range f.slots {
		if s.uses < leastUses {
			f.resetMean(k)
		}
	}
}

// dropRows goes by the variance of each estimate, since a feature that later rows
// hold may still be exactly the row that opened it.
func (m *means) dropRows() {
	for k := range m.uses {
		if m.inverse.At(k, k) > 1.0/leastUses {
			clear(m.parts.Row(k))
		}
	}
}
