package onehot_test

import (
	"math/rand/v2"
	"testing"

	"example.com/accrete/internal/onehot"
)

func TestTallyAdmitsCommonCategoriesButFewIDs(t *testing.T) {
	const ids, rows, common = 4000, 100_000, 4000
	var tally onehot.Tally
	random, held := rand.New(rand.NewPCG(1, 2)), map[int]bool{}
	for row := range int64(rows) {
		category := random.IntN(ids)
		if row >= rows-1000 && row%50 == 0 {
			category = common
		}
		if tally.Advance(row); !held[category] && tally.Admits(onehot.Indicator(0, category), len(held)) {
			held[category] = true
		}
	}
	if len(held) > 2*onehot.FreeCategories+10 || !held[common] {
		t.Errorf("%d categories were admitted; the common one: %v", len(held), held[common])
	}
}
