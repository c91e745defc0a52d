package entity

import (
	"math"
	"slices"

	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/schema"
	"example.com/accrete/learner"
)

// Only so many classes and columns of numbers have a history, lest it drown a row's own inputs.
const mostClasses, mostColumns = 16, 8

const (
	hour = 60 * 60
	day  = 24 * hour
	week = 7 * day
	year = 365.25 * day
)

// The inputs of each group, in the order in which they are computed. Where rows have no dates,
// those of the second list take the place of the first.
var (
	datedActivity = []string{
		"rows", "days_since_last", "days_since_4th_last", "rows_in_hour", "rows_in_day", "rows_in_week",
	}
	plainActivity = []string{"rows", "since_last", "since_4th_last"}

	numberInputs = []string{"last", "2nd_last", "3rd_last", "mean_of_7", "mean_of_28", "mean", "spread_of_7", "age"}
	datedSeasons = []string{"day_before", "week_before", "year_before", "mean_of_weekday"}
	plainSeasons = []string{"24th_last", "7th_last", "12th_last"}

	classInputs  = []string{"last", "share_of_5", "share_of_20", "share"}
	columnInputs = []string{"last", "change", "mean_of_8"}
)

// A layout holds the index of each input that a history fills in.
type layout struct {
	activity, number []int
	classes          [][]int
	columns          []tracked

	width int // of the schema, when it was last fitted
}

// A tracked is a column of numbers that has a history.
type tracked struct {
	name   string
	source int // its own input
	inputs []int
}

// Fit gives the schema the inputs that its columns, goal and classes call for. It must follow each
// change to those.
func (s *Store) Fit(to *schema.Schema) {
	l, d := &s.layout, &to.Declared
	classes := to.Classes()[:min(len(to.Classes()), mostClasses)]
	if len(to.Inputs()) == l.width && len(classes) == len(l.classes) && to.Goal == s.goal && l.activity != nil {
		return
	}
	if to.Goal.Numeric() != s.goal.Numeric() {
		s.dropLabels()
	}
	s.goal = to.Goal
	group := func(column, infix string, names []string) (inputs []int) {
		column = cell.Trim(column) + ".history"
		for _, name := range names {
			// A class that has yet to appear has a share of 0, so its coming is not foretold.
			in := learner.Input{Name: column + infix + "." + name, Column: column, Sparse: infix != ""}
			inputs = append(inputs, to.HistoryInput(in))
		}
		return inputs
	}
	activity, seasons := plainActivity, plainSeasons
	if s.dated = to.TimeForm() == learner.LocalTime; s.dated {
		activity, seasons = datedActivity, datedSeasons
	}
	l.activity, l.number, l.classes = group(d.Sequence, "", activity), nil, nil
	if s.goal.Numeric() {
		l.number = group(d.Target, "", slices.Concat(numberInputs, seasons))
	}
	for _, class := range classes {
		l.classes = append(l.classes, group(d.Target, "."+class, classInputs))
	}
	for _, source := range slices.Sorted(slices.Values(to.NumberInputs())) {
		in := to.Inputs()[source]
		at := slices.IndexFunc(l.columns, func(c tracked) bool { return c.name == in.Column })
		if at < 0 && len(l.columns) < mostColumns && !in.Calendar && !in.Sparse {
			at, l.columns = len(l.columns), append(l.columns, tracked{name: in.Column})
		}
		if at >= 0 {
			l.columns[at].source, l.columns[at].inputs = source, group(in.Column, "", columnInputs)
		}
	}
	l.width = len(to.Inputs())
}

// set gives the first of some inputs their values.
func set(x []float64, inputs []int, values ...float64) {
	for i, input := range inputs[:min(len(inputs), len(values))] {
		if x[input] = values[i]; math.Abs(values[i]) > cell.MaxNumber {
			x[input] = math.NaN()
		}
	}
}

// fill writes a row's history among its inputs, and returns the last known label, or NaN.
func (s *Store) fill(x []float64, e *entity, r *Row) float64 {
	s.fillActivity(x, e, r)
	s.fillColumns(x, e, r)
	known := e.known(r.Time, r.Number-int64(s.Delay))
	if len(known) == 0 {
		return math.NaN()
	}
	if s.layout.number != nil {
		s.fillNumber(x, e, r, known)
	}
	for class, inputs := range s.layout.classes {
		is := func(l label) float64 { return bit(int(l.value) == class) }
		all := e.overall(known, r, class, is)
		set(x, inputs, mean(known, 1, is), mean(known, 5, is), mean(known, 20, is), all)
	}
	return known[len(known)-1].value
}

func bit(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func (s *Store) fillActivity(x []float64, e *entity, r *Row) {
	times := e.times.before(r.Time, 1)
	if len(times) == 0 && e.earlier > 0 { // the row is older than all that is kept
		return
	}
	rows := float64(e.earlier) + float64(len(times))
	if math.IsInf(r.Time, 1) {
		set(x, s.layout.activity, rows)
		return
	}
	since := func(n int) float64 {
		if n > len(times) {
			return math.NaN()
		}
		return s.length(r.Time - times[len(times)-n])
	}
	within := func(span float64) float64 { return float64(len(times) - len(times.before(r.Time-span, 1))) }
	set(x, s.layout.activity, rows, since(1), since(4), within(hour), within(day), within(week))
}

// length returns a difference of times in days, if they are dates.
func (s *Store) length(difference float64) float64 {
	if s.dated {
		return difference / day
	}
	return difference
}

func (s *Store) fillColumns(x []float64, e *entity, r *Row) {
	values := e.values.before(r.Time, e.width)
	for j, c := range s.layout.columns {
		last, sum, n := math.NaN(), 0.0, 0.0
		for at := max(0, len(values)-keptValues*e.width) + 1 + j; at < len(values) && 1+j < e.width; at += e.width {
			if v := values[at]; !math.IsNaN(v) {
				last, sum, n = v, sum+v, n+1
			}
		}
		set(x, c.inputs, last, x[c.source]-last, sum/n)
	}
}

func value(l label) float64 { return l.value }

// mean returns that of some function of the last n labels.
func mean(labels []label, n int, of func(label) float64) (sum float64) {
	labels = labels[max(0, len(labels)-n):]
	for _, l := range labels {
		sum += of(l)
	}
	return sum / float64(len(labels))
}

// overall is mean for all the labels that the entity has had, given the place of its sum.
func (e *entity) overall(known []label, r *Row, at int, of func(label) float64) float64 {
	n := float64(len(known))
	sum := n * mean(known, len(known), of)
	if e.folded == 0 || e.foldedDue >= r.Time {
		return sum / n
	}
	if at < len(e.sums) {
		sum += e.sums[at]
	}
	return sum / (n + e.folded)
}

func (s *Store) fillNumber(x []float64, e *entity, r *Row, known []label) {
	back := func(n int) float64 {
		if n > len(known) {
			return math.NaN()
		}
		return known[len(known)-n].value
	}
	recent := mean(known, 7, value)
	spread := mean(known, 7, func(l label) float64 { return math.Abs(l.value - recent) })
	inputs := s.layout.number
	set(x, inputs, back(1), back(2), back(3), recent, mean(known, 28, value), e.overall(known, r, 0, value), spread,
		s.length(r.Wall-known[len(known)-1].wall))
	if inputs = inputs[len(numberInputs):]; !s.dated {
		set(x, inputs, back(24), back(7), back(12))
		return
	}
	daily, _ := seasonal(known, r.Wall, day, hour/2)
	weekly, weekday := seasonal(known, r.Wall, week, day/2)
	yearly, _ := seasonal(known, r.Wall, year, week/2)
	set(x, inputs, daily, weekly, yearly, weekday)
}

// seasonal looks among labels for those that are a whole number of periods before a time, give or
// take some slack. It returns the one that fits best in the latest such period, and the mean of all.
func seasonal(labels []label, wall, period, slack float64) (latest, all float64) {
	latest, best, n := math.NaN(), math.Inf(1), 0.0
	for _, l := range labels {
		age := wall - l.wall
		whole := math.Round(age/period) * period
		if off := math.Abs(age - whole); whole > 0 && off < slack {
			if all, n = all+l.value, n+1; whole+off <= best {
				latest, best = l.value, whole+off
			}
		}
	}
	return latest, all / n
}
