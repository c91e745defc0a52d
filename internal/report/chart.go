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

func numbers(values []float64) []number {
	return mapped(values, func(v float64) number { return number(v) })
}

// A unit says how numbers are written.
type unit string

const (
	plain unit = ""
	share unit = "share" // as a percentage
	count unit = "count" // as a whole number
)

type chartAxis struct {
	Label string   `json:"label"`
	Unit  unit     `json:"unit,omitempty"`
	Range []number `json:"range,omitempty"` // fitted to the data if nil
	Names []string `json:"names,omitempty"` // of the positions 0, 1, 2...
}

type lineChart struct {
	X      chartAxis    `json:"x"`
	Y      chartAxis    `json:"y"`
	At     []number     `json:"at"` // rising
	Series []lineSeries `json:"series"`
	Marks  []lineMark   `json:"marks,omitempty"`
}

type lineSeries struct {
	Name   string   `json:"name"`
	Style  string   `json:"style,omitempty"` // baseline, observed, points or steps
	Values []number `json:"values"`
	Lower  []number `json:"lower,omitempty"` // with Upper, a band
	Upper  []number `json:"upper,omitempty"`
}

type lineMark struct {
	At    number `json:"at"`
	Label string `json:"label"`
}

type barChart struct {
	Unit unit       `json:"unit,omitempty"`
	Bars []chartBar `json:"bars"`
}

type chartBar struct {
	Name   string `json:"name"`
	Value  number `json:"value"`
	Length number `json:"length"` // to the left if negative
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
}

// A chartOval is a normal distribution in two dimensions.
type chartOval struct {
	Name        string    `json:"name"`
	Centre      [2]number `json:"centre"`
	Spread      [2]number `json:"spread"`
	Correlation number    `json:"correlation"`
}

type laneChart struct {
	X     chartAxis  `json:"x"`
	Y     chartAxis  `json:"y"` // names the lanes
	Stays []laneStay `json:"stays"`
}

type laneStay struct {
	Lane int    `json:"lane"`
	From number `json:"from"`
	To   number `json:"to"` // inclusive
}

type listChart struct {
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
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

func (a interval) chartAxis() chartAxis {
	return chartAxis{Label: name(a.column), Range: []number{number(a.low), number(a.high)}}
}

// at returns the middle of cell i of n.
func (a interval) at(i, n int) float64 { return a.low + (a.high-a.low)*(float64(i)+0.5)/float64(n) }
