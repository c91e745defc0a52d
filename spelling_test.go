package accrete_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/accrete"
)

func (r *rig) wantDoubt(name, remedy string) {
	r.Helper()
	if doubts := strings.Join(r.Summary().Doubts, "\n"); (doubts == "") != (remedy == "") || !strings.HasSuffix(doubts, remedy) {
		r.Errorf("%s: the doubts are %q; want the advice %q", name, doubts, remedy)
	}
}

func TestDecimalMark(t *testing.T) {
	for name, test := range map[string]struct {
		decimal string
		cells   []string
		want    float64 // of the first cell, and of that cell alone later
		remedy  string
	}{
		"decimal commas":       {cells: []string{"1,234", "0,5"}, want: 1.234},
		"thousands points":     {cells: []string{"1.234", "12.345,6"}, want: 1234},
		"thousands commas":     {cells: []string{"1,234", "12,345.6"}, want: 1234},
		"three decimals":       {cells: repeat(20, "1.234"), want: 1.234},
		"and a bare zero":      {cells: repeat(20, "1.234", "0"), want: 1.234},
		"and ungrouped":        {cells: repeat(20, "1.234", "987", "1500"), want: 1.234},
		"and one stray comma":  {cells: append(repeat(20, "1.234"), "1,5"), want: 1.234},
		"likely thousands":     {cells: repeat(20, "1.234", "987"), want: 1234, remedy: "`decimal=point`"},
		"ambiguous commas":     {cells: []string{"1,234", "5,678"}, want: 1234, remedy: "`decimal=comma`"},
		"settled as decimals":  {decimal: "comma", cells: []string{"1,234", "5,678"}, want: 1.234},
		"settled as thousands": {decimal: "point", cells: []string{"1,234", "0,5"}, want: 1234},
	} {
		r := newRig(t, accrete.Spec{Decimal: test.decimal}, withX(test.cells...)).reloaded()
		want(t, name, []float64{r.inputs()[0][0], r.read(withX(test.cells[0]))[0][0]}, []float64{test.want, test.want})
		r.wantDoubt(name, test.remedy)
	}
}

func TestNeighboursSettleTheDecimalMark(t *testing.T) {
	r := newRig(t, accrete.Spec{Goal: accrete.Regress}, parse("a|b|y", "1.234|0,5|2,125"))
	want(t, "row", append(r.inputs()[0], r.labels()...), []float64{1234, 0.5, 2.125})
	r.wantDoubt("beside proof", "")
}

func TestSpellingOutlastsWeakEvidence(t *testing.T) {
	proven := newRig(t, accrete.Spec{}, withX("0.5"), withX("1,5"))
	want(t, "after one slip", first(proven.read(withX("1,5", "1.234"))), []float64{1.5, 1.234})
	want(t, "in a foreign file", first(proven.read(withX("1,5", "2,25", "1.234"))), []float64{1.5, 2.25, 1234})

	customary := newRig(t, accrete.Spec{}, withX("1.234"))
	want(t, "where a new model would guess thousands", customary.read(withX(repeat(20, "1.234", "987")...))[0][0], 1.234)
}

// hourly returns times 7 hours apart from the start of April.
func hourly(n int, layout string) *accrete.Table {
	return withX(series(n, func(i int) string { return time.Date(2025, 4, 1, 7*i, 30, 0, 0, time.UTC).Format(layout) })...)
}

func TestDateSpellingsGiveTheSameInputs(t *testing.T) {
	iso := newRig(t, accrete.Spec{}, hourly(200, time.RFC3339))
	want(t, "a Tuesday in April", iso.inputs()[0], []float64{0.5, 1, 4, 0})
	for _, layout := range []string{"02/01/2006 15:04", "1/2/06 3:04 PM", "02.01.2006 15:04:05", "2006/01/02 15:04", "2 Jan 2006, 15:04", time.ANSIC} {
		r := newRig(t, accrete.Spec{}, hourly(200, layout)).reloaded()
		want(t, layout, r.inputs(), iso.inputs())
		want(t, layout+" alone", r.read(hourly(1, layout)), iso.inputs()[:1])
		r.wantDoubt(layout, "")
	}
}

func TestAmbiguousDates(t *testing.T) {
	for _, test := range []struct {
		order  string
		table  *accrete.Table
		month  float64
		remedy string
	}{
		{"", withX("03/04/2025"), 3, "`date_order=dmy`"},
		{"", withX("03.04.2025"), 4, "`date_order=mdy`"},
		{"", hourly(20, "02/01/2006"), 4, "`date_order=mdy`"},
		{"", hourly(20, "01/02/2006"), 4, "`date_order=dmy`"},
		{"", parse("x|due|y", "03/04/2025|23/04/2025|a"), 4, ""},
		{"dmy", withX("03/04/2025"), 4, ""},
		{"mdy", withX("03.04.2025"), 3, ""},
	} {
		r, name := newRig(t, accrete.Spec{DateOrder: test.order}, test.table), fmt.Sprintf("%s as %q", test.table.Columns[0].Text[0], test.order)
		want(t, name, r.inputs()[0][2], test.month)
		r.wantDoubt(name, test.remedy)
	}
}
