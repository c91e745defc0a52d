package report

import (
	"math"
	"strconv"
)

// A chart holds one of the general pictures, each drawn by the script of its name.
type chart struct {
	Label  string       `json:"label,omitempty"`
	Lines  *lineChart   `json:"lines,omitempty"`
	Bars   *barChart    `json:"bars,omitempty"`
	Matrix *matrixChart `json:"matrix,omitempty"`
	Image  *imageChart  `json:"image,omitempty"`
	Ovals  *ovalChart   `json:"ovals,omitempty"`
	Lanes  *laneChart   `json:"lanes,omitempty"`
	List   *listChart   `json:"list,omitempty"`

	Events     *eventChart     `json:"events,omitempty"`
	Spells     *spellChart     `json:"spells,omitempty"`
	Thresholds *thresholdChart `json:"thresholds,omitempty"`
}

// A number is null in JSON unless it is finite.
type number float64

func (n number) MarshalJSON() ([]byte, error) {
	if !finite(float64(n)) {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, float64(n), 'g', -1, 64), nil
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// abridged keeps the digits that a picture can use, as pages are sent often.
func abridged(v float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 5, 64), 64) // it reads what it writes
	return short
}

func numbers(values []float64) []number {
	return mapped(values, func(v float64) number { return number(v) })
}

// A unit says how numbers are written.
type unit string

const (
	plain unit = ""
	share unit = "share" // as a percentage
	count unit = "count" // as a whole number

	instant unit = "time"   // seconds since 1970, on the reader's clock
	date    unit = "date"   // seconds since 1970 on the writer's clock, as they wrote it
	serial  unit = "serial" // with every digit and no commas, as a year is
)

type chartAxis struct {
	Label string   `json:"label"`
	Unit  unit     `json:"unit,omitempty"`
	Range []number `json:"range,omitempty"` // fitted to the data if nil
	Names []string `json:"names,omitempty"` // of the positions 0, 1, 2...

	// FromZero keeps small differences between amounts from looking large.
	FromZero bool `json:"from_zero,omitempty"`

	// Complement labels 1 less a share, which a log scale then shows in its place.
	Complement string `json:"complement,omitempty"`
}

type lineChart struct {
	X      chartAxis    `json:"x"`
	Y      chartAxis    `json:"y"`
	At     []number     `json:"at"` // rising
	Series []lineSeries `json:"series"`
	Marks  []lineMark   `json:"marks,omitempty"`
	Stream *stream      `json:"stream,omitempty"`
}

type lineSeries struct {
	Name   string   `json:"name"`
	Style  string   `json:"style,omitempty"` // baseline, observed, points or steps
	Values []number `json:"values"`
	Lower  []number `json:"lower,omitempty"` // with Upper, a band
	Upper  []number `json:"upper,omitempty"`
	Band   string   `json:"band,omitempty"` // its name
}

type lineMark struct {
	At    number `json:"at"`
	Time  number `json:"time"`
	Label string `json:"label"`
	Large bool   `json:"large,omitempty"`
}

type barChart struct {
	Unit unit       `json:"unit,omitempty"`
	Bars []chartBar `json:"bars"`

	Reach []number `json:"reach,omitempty"` // lengths that must also fit
	Room  int      `json:"room,omitempty"`  // for names, in characters
}

type chartBar struct {
	Name   string `json:"name"`
	Value  number `json:"value"`
	Length number `json:"length"` // to the left if negative

	Beside *number `json:"beside,omitempty"` // its value over all rows, where this is of the latest
}

type matrixChart struct {
	RowLabel    string     `json:"row_label"`
	ColumnLabel string     `json:"column_label"`
	Rows        []string   `json:"rows"`
	Columns     []string   `json:"columns"`
	Cells       [][]string `json:"cells,omitempty"` // nil for a matrix of yes and no
	Shades      [][]number `json:"shades"`          // from -1 to 1
}

type imageChart struct {
	Width  int        `json:"width"`
	Levels []number   `json:"levels"` // by row from the top: 0 to 100 across Scale's range
	Scale  chartAxis  `json:"scale"`
	Signed bool       `json:"signed,omitempty"` // the middle of the range is neutral
	X      *chartAxis `json:"x,omitempty"`      // nil, like Y, for a tile
	Y      *chartAxis `json:"y,omitempty"`
}

func newImage(width int, values []float64, low, high float64) *imageChart {
	levels := mapped(values, func(v float64) number {
		if low == high {
			return number(50 + 0*v) // a blank stays blank
		}
		return number(math.Round(100 * (v - low) / (high - low)))
	})
	return &imageChart{Width: width, Levels: levels, Scale: chartAxis{Range: []number{number(low), number(high)}}}
}

type ovalChart struct {
	X     chartAxis   `json:"x"`
	Y     chartAxis   `json:"y"`
	Ovals []chartOval `json:"ovals"`
	Discs bool        `json:"discs,omitempty"` // the spreads are unknown, and the axes have no units
}

// A chartOval is a normal distribution in two dimensions.
type chartOval struct {
	Name        string    `json:"name"`
	Centre      [2]number `json:"centre"`
	Spread      [2]number `json:"spread"`
	Correlation number    `json:"correlation"`
	Share       number    `json:"share"` // of the rows
}

type laneChart struct {
	X     chartAxis  `json:"x"`
	Y     chartAxis  `json:"y"` // names the lanes
	Stays []laneStay `json:"stays"`
}

type laneStay struct {
	Lane int    `json:"lane"`
	From number `json:"from"`
	To   number `json:"to"` // inclusive, if it is a row
}

type listChart struct {
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
}

type eventChart struct {
	Clock  chartAxis    `json:"clock"`
	Events []chartEvent `json:"events"`
	Shown  int          `json:"shown"` // at first
}

type chartEvent struct {
	Row    number `json:"row"`
	Time   number `json:"time"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	Effect string `json:"effect,omitempty"`
	Large  bool   `json:"large,omitempty"`
}

type spellChart struct {
	X     chartAxis   `json:"x"`
	Lanes []spellLane `json:"lanes"`
}

type spellLane struct {
	Name    string  `json:"name"`
	State   string  `json:"state"`
	Ongoing bool    `json:"ongoing,omitempty"`
	Spells  []spell `json:"spells"`
}

// A spell is a stretch of the stream in which something was unlike its past.
type spell struct {
	From   number `json:"from"`
	To     number `json:"to"`
	Size   number `json:"size"` // from 0 to 1
	Fault  bool   `json:"fault,omitempty"`
	Detail string `json:"detail"`
}

type thresholdChart struct {
	Rows   number           `json:"rows"`
	Curves []thresholdCurve `json:"curves"`
}

type thresholdCurve struct {
	Class   string           `json:"class"`
	Members number           `json:"members"`
	Points  []thresholdPoint `json:"points"` // by rising threshold
}

// A thresholdPoint counts the flagged rows that were of the class, and those that were not.
type thresholdPoint struct {
	Threshold number `json:"threshold"`
	Caught    number `json:"caught"`
	False     number `json:"false"`
}

// extent returns the least and greatest finite values, or NaNs if there is none.
func extent(values []float64) (low, high float64) {
	low, high = math.NaN(), math.NaN()
	for _, v := range values {
		if finite(v) && !(v >= low) {
			low = v
		}
		if finite(v) && !(v <= high) {
			high = v
		}
	}
	return low, high
}

// An interval is the part of a column that an axis shows.
type interval struct {
	column    string
	low, high float64
}

// spanning leaves a margin around the values. Its ends are round, so that they
// spell out no row's value and hold still while the model learns. They are NaN
// unless the values vary.
func spanning(column string, values []float64) interval {
	low, high := extent(values)
	margin := (high - low) / 20
	step := math.Pow(10, math.Floor(math.Log10(4*margin)))
	return interval{column, step * math.Floor((low-margin)/step), step * math.Ceil((high+margin)/step)}
}

func (n shortNames) axisOf(a interval) chartAxis {
	return chartAxis{Label: n.name(a.column), Range: []number{number(a.low), number(a.high)}}
}

// at returns the middle of cell i of n.
func (a interval) at(i, n int) float64 { return a.low + (a.high-a.low)*(float64(i)+0.5)/float64(n) }
