package hmm_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/modeltest"
)

var six = plant{states: 6, columns: 5, stay: 40, gap: 4, memory: true, seed: 3}

func TestMergeFindsSharedAndUniqueStates(t *testing.T) {
	visits := [][]int{{0, 1, 2}, {0, 1, 3}, {0, 4, 5}}
	var sites []*accrete.Model
	for i, v := range visits {
		sites = append(sites, learn(nil, six.rows(530, uint64(i), v...)))
	}
	m, unseen := merged(sites...), six.rows(1500, 9)
	wantStates(t, m, 6)
	wantAgreement(t, m, 0.97, unseen)

	rows := 0.0
	for _, n := range m.Tables()["usage"].Column("rows").Numbers {
		rows += n
	}
	wantNear(t, "the rows in all states", rows, 3*530, 0)
	// One line for the state that all have, two for the next, and one for each other.
	lines := slices.DeleteFunc(m.Tables()["sharing"].Columns[0].Text, func(part string) bool { return part != "state" })
	wantNear(t, "the lines on states", float64(len(lines)), 7, 0)

	ids := m.Tables()["components"].Columns[0].Numbers
	must(0, m.Learn(six.rows(600, 10)))
	if got := m.Tables()["components"].Columns[0].Numbers; !slices.Equal(got, ids) {
		t.Errorf("after more rows, the states are %v; want %v", got, ids)
	}
}

func TestMergeSitesWithOtherColumns(t *testing.T) {
	first, second := without(six.rows(1000, 1), "x0"), without(six.rows(1000, 2), "x4")
	slices.Reverse(second.Columns)
	m, unseen := merged(learn(nil, first), learn(nil, second)), six.rows(1500, 9)
	wantStates(t, m, 6)
	wantAgreement(t, m, 0.97, unseen)
	wantAgreement(t, m, 0.97, first, second)
	must(0, m.Learn(unseen))
	wantStates(t, m, 6)
}

func TestMergeSitesWithOtherCategories(t *testing.T) {
	labelled := func(seed uint64, visits ...int) *accrete.Table {
		rows, mode := six.rows(400, seed, visits...), accrete.Column{Name: "mode"}
		for _, k := range rows.Column("truth").Numbers {
			mode.Text = append(mode.Text, string(rune('a'+int(k))))
		}
		rows.Columns = append(rows.Columns, mode)
		return rows
	}
	m := merged(learn(nil, labelled(1, 0, 1)), learn(nil, labelled(2, 2, 1)))
	wantStates(t, m, 3)
	for _, name := range []string{"mode=a", "mode=b", "mode=c"} {
		shares := slices.Sorted(slices.Values(m.Tables()["components"].Column(name).Numbers))
		wantNear(t, "the greatest share of "+name, shares[len(shares)-1], 1, 0.03)
		wantNear(t, "the next share of "+name, shares[len(shares)-2], 0, 0.03)
	}
}

func TestMergeKeepsToTheCap(t *testing.T) {
	params := accrete.Params{"max_states": 3}
	wantStates(t, merged(learn(params, six.rows(300, 1, 0, 1, 2)), learn(params, six.rows(300, 2, 3, 4, 5))), 3)
}

func TestWithoutRowsKeepsNoCell(t *testing.T) {
	for _, n := range []int{1, 5, 300} {
		rows := six.rows(n, 1)
		file := modeltest.Encode(must(learn(nil, rows).WithoutRows()))
		for _, c := range rows.Columns[2:] {
			for _, v := range c.Numbers {
				if bytes.Contains(file, binary.LittleEndian.AppendUint64(nil, math.Float64bits(v))) {
					t.Fatalf("after %d rows, the file still holds %v", n, v)
				}
			}
		}
		if bytes.Contains(file, []byte("take1")) {
			t.Fatalf("after %d rows, the file still names the sequence", n)
		}
	}
}
