package forest

import (
	"math"
	"strconv"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/huddle"
)

const (
	leastGroup  = 5 // rows that a stand-in is drawn from
	leastValues = 3 // in a group's column, for their own mean and spread to be used
)

// A mimic draws stand-ins: it divides rows into small groups of like ones, and gives
// each row values drawn from its group's, column by column.
type mimic struct {
	*task
	overall []summary // by feature
	sway    []float64 // by feature: its weight in telling rows apart
}

// A summary is the mean and standard deviation of n values.
type summary struct{ n, mean, squares float64 }

func (s *summary) add(v float64) {
	s.n++
	d := v - s.mean
	s.mean += d / s.n
	s.squares += d * (v - s.mean)
}

func (s *summary) sd() float64 { return math.Sqrt(s.squares / max(s.n, 1)) }

func newMimic(t *task, slots []int32) *mimic {
	m := &mimic{task: t}
	record := &t.lifetime.record
	mean := sum(record.gains) / float64(max(len(record.gains), 1))
	for j := range t.features.list {
		m.overall, m.sway = append(m.overall, summary{}), append(m.sway, math.Sqrt(0.02+record.gain(j)/(mean+1e-100)))
	}
	m.summarise(m.overall, slots)
	return m
}

// given reports whether a cell has a value. A sparse feature's zero is none.
func (f *feature) given(v float32) bool { return !missing(v) && (v != 0 || !f.sparse) }

func (m *mimic) summarise(into []summary, slots []int32) {
	for _, at := range slots {
		for j, v := range m.example(at).x {
			if m.features.list[j].given(v) {
				into[j].add(float64(v))
			}
		}
	}
}

// divide calls each with groups of like rows.
func (m *mimic) divide(slots []int32, each func(group []int32)) {
	points := make([][]float32, len(slots))
	for i, at := range slots {
		points[i] = m.embed(m.example(at).x)
	}
	for _, members := range huddle.Divide(points, leastGroup) {
		group := make([]int32, len(members))
		for i, member := range members {
			group[i] = slots[member]
		}
		each(group)
	}
}

// embed places a row so that distance measures difference in what matters.
func (m *mimic) embed(x []float32) []float32 {
	const categoryBits = 4
	point := make([]float32, 0, len(x))
	for j, v := range x {
		switch f := &m.features.list[j]; {
		case f.categorical:
			hash := cell.Mix(uint64(clamp(v, -1, maxCategories) + 2))
			for b := range categoryBits {
				point = append(point, float32(m.sway[j])*float32(hash>>b&1))
			}
		case f.sparse:
			point = append(point, float32(m.sway[j])*float32(bit(f.given(v))))
		case missing(v) || m.overall[j].squares == 0:
			point = append(point, 0)
		default:
			point = append(point, float32(m.sway[j]*clamp((float64(v)-m.overall[j].mean)/m.overall[j].sd(), -furthestZ, furthestZ)))
		}
	}
	return point
}

// replace overwrites a group's rows with stand-ins. Fewer rows than make a group keep
// no inputs at all.
func (m *mimic) replace(group []int32, teacher grove) {
	columns := make([]summary, len(m.features.list))
	m.summarise(columns, group)
	var target, weight summary
	var rows [][]float32
	for _, at := range group {
		e := m.example(at)
		target.add(e.value)
		weight.add(float64(e.weight))
		rows = append(rows, e.x)
	}
	shuffle(rows, &m.rng) // which parts blanks from labels
	for j := range columns {
		m.redraw(rows, j, columns[j])
	}
	for i, at := range group {
		row := &m.store.slots[at]
		row.x, row.weight, row.standIn = rows[i], float32(weight.mean), true
		if m.numeric {
			row.value = m.label(row.x, teacher, target)
		}
	}
}

// redraw replaces one feature's values in a group's rows.
func (m *mimic) redraw(rows [][]float32, j int, from summary) {
	f := &m.features.list[j]
	if f.categorical || f.sparse {
		for i := range rows {
			other := rows[m.rng.below(i+1)]
			rows[i][j], other[j] = other[j], rows[i][j]
		}
	}
	if from.n < leastValues {
		from = m.overall[j]
	}
	for _, x := range rows {
		switch {
		case !f.given(x[j]):
		case len(rows) < leastGroup || from.n < leastValues:
			x[j] = float32(math.NaN())
		case !f.categorical:
			normal := math.Sqrt2 * math.Erfinv(0.998*(2*m.rng.share()-1))
			x[j] = float32(clamp(from.mean+normal*from.sd(), -largestValue, largestValue))
		}
	}
}

// label returns a stand-in's numeric target: the teacher's answer, held near enough
// to the group's mean that it cannot be a lone extreme value.
func (m *mimic) label(x []float32, teacher grove, group summary) float64 {
	if group.n < leastGroup {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(group.mean, 'g', 2, 64), 64) // it was a number
		return rounded
	}
	p := &m.side
	p.spare.resize(cohortVotes, 1)
	p.ends = teacher.vote(x, p.spare, p.ends)
	vote, reach := p.spare.row(leafVote)[0], 1.8*group.sd()
	return clamp(vote+0.02*(group.mean-vote), group.mean-reach, group.mean+reach)
}
