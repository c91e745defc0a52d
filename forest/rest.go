package forest

import (
	"math"

	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/vote"
)

// More and deeper trees make a better vote, which helps only as far as the answer follows that
// vote. So cohorts rest while the combiners give them little weight.

// adjustRest follows each labelled row. Rest sets in slowly, and ends at once. A task without boosted
// trees has too few others to spare any.
func (t *task) adjustRest() {
	if t.boosted == nil || t.rows.Count%cohort.RoundRows != 0 {
		return
	}
	adjust := func(rest *float64, need float64, steadyRows int64) {
		*rest = num.Clamp(min(1-need, *rest+restPerRound), 0, cohort.GreatestRest)
		if t.next.Evidence(steadyRows) < restlessRows {
			*rest = 0
		}
	}
	leaves := max(t.next.WeightOn(vote.Leaves), t.far.combiner.WeightOn(vote.Leaves))
	// Classes that sleep need the lifetime trees, whatever the latest rows say.
	adjust(&t.rest.Samples, max(num.Ramp(leaves, slightLeafWeight, fullLeafWeight), 1-t.awake()), t.Settled())
	adjust(&t.rest.Windows, math.Abs(t.next.WeightOn(vote.Windows))/fullWindowWeight, t.concepts.Age())
}
