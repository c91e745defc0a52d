package hmm_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/linalg"
)

// withCodes adds a column of categories to rows, given each row's number and true state.
func withCodes(rows *accrete.Table, code func(row, state int) int) *accrete.Table {
	truth := rows.Column("truth").Numbers
	text := linalg.Tabulate(len(truth), func(i int) string { return fmt.Sprint("c", code(i, int(truth[i]))) })
	rows.Columns = append(rows.Columns, accrete.Column{Name: "code", Text: text})
	return rows
}

func TestLateCategoriesTellStatesApart(t *testing.T) {
	site := func(seed uint64) *accrete.Table {
		random := rand.New(rand.NewPCG(seed, 1))
		return withCodes(without(usual.rows(520, seed), "x0", "x1", "x2"), func(row, state int) int {
			if row < 16 {
				return row
			}
			return 16 + 8*state + random.IntN(8)
		})
	}
	north, south, asked := learn(nil, site(1)), learn(nil, site(2)), site(3).Slice(16, 520)
	wantAgreement(t, north, 0.95, asked)
	wantAgreement(t, merged(north, south), 0.95, asked)
}

func TestManyIdleCategoriesDoNoHarm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, code := range map[string]func(row, state int) int{
		"at random": func(int, int) int { return random.IntN(60) },
		"in runs":   func(row, _ int) int { return row / 13 },
	} {
		t.Run(name, func(t *testing.T) {
			rows := withCodes(usual.rows(520, 1), code)
			m := learn(nil, rows)
			wantAgreement(t, m, 0.95, rows)
			wantStates(t, m, usual.states)
		})
	}
}
