package forest

import (
	"math"

	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/vote"
)

// More trees make a vote less noisy, and newer ones make it less stale, which helps only as far as
// the answer follows that vote. So trees rest while the combiners give them little weight: cohorts
// keep fewer, and the boosted ones are fitted less often.

// adjustRest follows each labelled row. Rest sets in slowly, and ends at once.
func (t *task) adjustRest() {
	if t.boosted == nil || t.rows.Count%cohort.RoundRows != 0 {
		return
	}
	adjust := func(rest *float64, weight float64, steadyRows int64) {
		if *rest = num.Clamp(min(1-weight, *rest+restPerRound), 0, cohort.GreatestRest); steadyRows < restlessRows {
			*rest = 0
		}
	}
	weight := func(b vote.Basis) float64 { return max(t.next.WeightOn(b), t.far.combiner.WeightOn(b)) }
	// Classes that sleep need the lifetime trees, whatever the latest rows say.
	adjust(&t.rest.Samples, weight(vote.Leaves)/fullLeafWeight+1-t.awake(), t.Settled())
	adjust(&t.rest.Boosted, weight(vote.Boosted)/fullBoostedWeight, t.Settled())
	adjust(&t.rest.Windows, math.Abs(t.next.WeightOn(vote.Windows))/fullWindowWeight, t.concepts.Age())
}
