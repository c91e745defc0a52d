package accrete_test

import (
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/rig"
)

func TestTimesReachTheLearnerAsWritten(t *testing.T) {
	for cells, want := range map[string]string{
		"2025-04-03||soon|23 April 2025 2:05 pm":              "2025-04-03|||2025-04-23T14:05:00",
		"2025-03-30T01:30+01:00|2025-03-30T03:30:00.25+02:00": "2025-03-30T01:30:00+01:00|2025-03-30T03:30:00.25+02:00",
		"2025-01|202502|03/2025":                              "2025-01-01|2025-02-01|2025-03-01",
		"Apr 2025|2025Q3|2026-W01":                            "2025-04-01|2025-07-01|2025-12-29",
		"20250403|20250404":                                   "2025-04-03|2025-04-04",
		"1743689100|1743689100.5":                             "2025-04-03T14:05:00Z|2025-04-03T14:05:00.5Z",
		"1999|2000.25|2001":                                   "1999|2000.25|2001",
		"0|2999|45000|202501":                                 "0|2999|45000|202501",
	} {
		table := rig.Labelled(rig.Repeat(strings.Count(cells, "|")+1, "a")...)
		table.Columns = append(table.Columns, accrete.Column{Name: "at", Text: strings.Split(cells, "|")})
		r := rig.New(t, accrete.Spec{Target: "y", Time: "at"}, table)
		rig.Want(t, cells, strings.Join(rig.Each(r.Got.Times, accrete.Time.String), "|"), want)
		rig.Want(t, "bytes after reloading", r.Bytes(), r.Reloaded().Bytes())
	}
}

func TestWaitingRowsKeepTheirTimes(t *testing.T) {
	r := rig.New(t, accrete.Spec{Target: "y", Time: "at", Delay: 1}, rig.Parse("at|y", "7|a")).Reloaded()
	r.MustLearn(rig.Parse("at|y", "8|b"))
	rig.Want(t, "time", r.Got.Times[0].Value, 7)
}

func TestAColumnOfTimesMustPlaceRows(t *testing.T) {
	r := rig.New(t, accrete.Spec{Target: "y", Time: "at"})
	r.Refuses(rig.Parse("x|y", "1|a"), `no column is named "at"`)
	r.Refuses(rig.Parse("at|y", "14:05|a"), `"14:05" cannot place a row in time`)
}
