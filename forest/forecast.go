package forest

import "example.com/accrete"

// A forecast is the votes of a cohort on the coming rows of a batch, cast in advance
// because its trees will not change before them. It is never saved, and changes no result.
type forecast struct {
	from  int64 // the first row, as the forest counts them
	rows  int
	votes ballot  // cohortVotes by row
	ends  []int32 // by row, then tree
}

func (f *forecast) drop() { f.rows = 0 }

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

// An outlook is the job of making a task's forecasts. A few rows are a part.
type outlook struct {
	features    *featureSet
	batch       *accrete.Batch
	first, rows int
	voters      []voter
}

const outlookPart = 64 // rows

// lookAhead forecasts from row i of b to the end of the round, unless that has been done.
func (t *task) lookAhead(b *accrete.Batch, i int) {
	rows := min(b.Len()-i, roundRows-int(t.sequence.rows%roundRows))
	if rows < 4 || t.surprises == alarm || !t.lifetime.large() || t.lifetime.forecast.covers(t.rowsSeen, t.outputs) {
		return
	}
	o := &t.outlook
	all := t.voters(o.voters)
	*o = outlook{features: &t.features, batch: b, first: i, rows: rows, voters: all[:0]}
	visits := 0
	for _, v := range all {
		if f := &v.forecast; v.frozen {
			f.from, f.rows, f.ends = t.rowsSeen, rows, sized(f.ends, rows*len(v.voting))
			f.votes.resize(rows*cohortVotes, t.outputs)
			o.voters, visits = append(o.voters, v), visits+len(f.ends)
		}
	}
	t.crew.run(o, (rows+outlookPart-1)/outlookPart, visits)
	clear(all)
	o.batch = nil
}

func (o *outlook) do(h *hand, part int) {
	from := part * outlookPart
	rows := h.scout.encode(o.features, o.batch, o.first+from, min(outlookPart, o.rows-from))
	for _, v := range o.voters {
		votes := v.forecast.votes.rows(from*cohortVotes, len(rows)*cohortVotes)
		clear(votes.cells)
		for k, t := range v.voting {
			ends := h.scout.visit(t)
			for i, end := range ends {
				v.forecast.ends[(from+i)*len(v.voting)+k] = end
				h.tour.fetched += t.cells[int(t.leafAt(end).cell)*t.cellSize()]
			}
			for i, end := range ends {
				l := t.leafAt(end)
				t.voteLeaf(l, votes.row(i*cohortVotes+leafVote))
				t.voteCell(l, votes.row(i*cohortVotes+cellVote), votes.row(i*cohortVotes+fastVote))
			}
		}
		scale(votes.cells, 1/float64(max(len(v.voting), 1)))
	}
}
