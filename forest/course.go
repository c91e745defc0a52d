package forest

// A course is the job of teaching some rows to some trees, each of which is a part.
type course struct {
	workshop *workshop
	cohort   *cohort
	trees    grove
	pupils   []pupil
	rows     [][]float32 // theirs
	marks    []int32     // nil if there are none
	seed     random
}

// A pupil is a stored row, ready to be counted.
type pupil struct {
	example
	link link
}

func (w *workshop) pupil(at int32) pupil {
	return pupil{w.example(at), link{slot: at, stamp: w.store.slots[at].stamp}}
}

func (c *cohort) course(w *workshop, trees grove, slots, marks []int32) *course {
	pupils, rows := w.course.pupils[:0], w.course.rows[:0]
	for i, at := range slots {
		pupils = append(pupils, w.pupil(at))
		rows = append(rows, pupils[i].x)
	}
	w.course = course{workshop: w, cohort: c, trees: trees, pupils: pupils, rows: rows, marks: marks, seed: w.rng.fork()}
	return &w.course
}

func (k *course) do(h *hand, part int) {
	t := k.trees[part]
	h.rng = k.seed + random(part)
	h.rng = h.rng.fork()
	// Each step is taken for all rows before the next, so that its waits overlap.
	h.ends = zeroed(h.ends, len(k.pupils))
	for i := 0; i < len(h.ends) && k.marks != nil; i++ {
		h.ends[i] = k.marks[i*len(k.trees)+part]
	}
	t.resumeAll(k.rows, h.ends)
	for _, end := range h.ends {
		h.fetched += t.leafAt(end).rows
	}
	for i, end := range h.ends {
		k.cohort.teach(k.workshop, h, t, end, &k.pupils[i])
	}
	k.cohort.deepen(k.workshop, h)
}
