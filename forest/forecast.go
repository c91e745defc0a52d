package forest

import (
	"slices"

	"example.com/accrete"
)

// A forecast is the votes of a cohort on the coming rows of a batch, cast in advance
// because its trees will not change before them. It is never saved, and changes no result.
type forecast struct {
	from  int64 // the first row, as the forest counts them
	rows  int
	votes ballot  // cohortVotes by row
	ends  []int32 // by row, then tree
}

// dropForecast must come before any change to the cohort's trees.
func (c *cohort) dropForecast(w *workshop) {
	if c.forecast.rows > 0 {
		w.endOutlook()
		c.forecast.rows = 0
	}
}

func (f *forecast) covers(row int64, outputs int) bool {
	return row >= f.from && row < f.from+int64(f.rows) && outputs == f.votes.outputs
}

// at returns the place of one row's votes and ends.
func (f *forecast) at(i int) (ballot, []int32) {
	trees := len(f.ends) / f.rows
	return f.votes.rows(i*cohortVotes, cohortVotes), f.ends[i*trees:][:trees]
}

// A voter is a cohort and those of its trees that vote on the next horizon.
type voter struct {
	*cohort
	voting grove
	frozen bool // until the end of the round, but for a rebuild
}

// voters lists the windows, the lifetime, and the active and dormant settings, in
// the memory of dst.
func (t *task) voters(dst []voter) []voter {
	dst = dst[:0]
	for i := range t.windows {
		dst = append(dst, voter{&t.windows[i], t.windows[i].trees, false})
	}
	dst = append(dst, voter{&t.lifetime, t.lifetime.trees, t.lifetime.large()})
	if active := t.settings.active; active != nil {
		dst = append(dst, voter{&active.cohort, active.trees, active.large()})
	}
	for _, d := range t.settings.dormant {
		dst = append(dst, voter{&d.cohort, d.trees.newest(dormantVoters), true})
	}
	return dst
}

// An outlook is the job of making a task's forecasts. A few rows are a part, and the
// first are learned while other cores work on the rest.
type outlook struct {
	block    scout
	from     int64
	partRows int
	voters   []voter
}

// lookAhead forecasts from row i of b to the end of the round, unless that has been done.
func (t *task) lookAhead(b *accrete.Batch, i int) {
	const leastRows, sharedRows = 4, 16
	rows := min(b.Len()-i, roundRows-int(t.sequence.rows%roundRows))
	if rows < leastRows || t.surprises == alarm || !t.lifetime.large() || t.lifetime.forecast.covers(t.rowsSeen, t.outputs) {
		return
	}
	t.endOutlook()
	o := &t.outlook
	o.block.encode(&t.features, b, i, rows)
	o.voters = slices.DeleteFunc(t.voters(o.voters), func(v voter) bool { return !v.frozen })
	visits := 0
	for _, v := range o.voters {
		f := &v.forecast
		f.from, f.rows, f.ends = t.rowsSeen, rows, sized(f.ends, rows*len(v.voting))
		f.votes.resize(rows*cohortVotes, t.outputs)
		visits += len(f.ends)
	}
	if o.from, o.partRows = t.rowsSeen, rows; hands(visits) > 1 {
		o.partRows = sharedRows
	}
	t.crew.start(o, (rows+o.partRows-1)/o.partRows, visits)
}

// awaitOutlook returns when any forecasts of the present row are ready.
func (f *forest) awaitOutlook() {
	if f.crew.job != nil {
		f.crew.await(int(f.rowsSeen-f.outlook.from) / f.outlook.partRows)
	}
}

// endOutlook returns when no other core is reading the trees.
func (f *forest) endOutlook() {
	f.crew.finish()
	clear(f.outlook.voters)
}

func (o *outlook) do(h *hand, part int) {
	from := part * o.partRows
	rows := o.block.rows[from:min(from+o.partRows, len(o.block.rows))]
	for _, v := range o.voters {
		votes := v.forecast.votes.rows(from*cohortVotes, len(rows)*cohortVotes)
		clear(votes.cells)
		for k, t := range v.voting {
			h.ends = t.routeAll(rows, h.ends)
			for i, end := range h.ends {
				v.forecast.ends[(from+i)*len(v.voting)+k] = end
				h.fetched += t.fetchCell(end)
			}
			for i, end := range h.ends {
				t.vote(end, votes.rows(i*cohortVotes, cohortVotes))
			}
		}
		scale(votes.cells, 1/float64(max(len(v.voting), 1)))
	}
}
