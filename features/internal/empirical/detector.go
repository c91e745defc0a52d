package empirical

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.com/accrete/internal/linalg"
)

// LeastRows is the smallest sample that says anything.
const LeastRows = 16

const (
	// A score costs a step for each cell of the reference.
	mostReferenceRows, leastReferenceRows, referenceCells = 512, 64, 1 << 17

	// trimmed is the share of the sample, its most remote rows, that is left out of the reference.
	// Anomalies would otherwise vouch for each other.
	trimmed = 0.15

	// subsampleRows is small, so that a tight group of anomalies is seldom in a subsample.
	subsampleRows = 16

	// Remoteness looks at one row of the reference in so many. Fewer would let the anomalies that
	// trimming missed vouch for each other; more would overlook those that lie between clusters.
	neighboursOneIn, leastNeighbours = 28, 3

	// mostCopies bounds how often rows are thought to have been learned.
	mostCopies = 4

	// mostHandicap, in powers of ten, gives misfit a thirtieth of the alarms on usual rows, as
	// remoteness is much the better sign on most real tables.
	mostHandicap = 1.5

	// farthest bounds a standardised cell, so that sums of squares keep their precision.
	farthest = 1e6
)

// A Detector scores rows by three signs. Remoteness is the mean distance to the nearest rows of a
// reference, from which the likely anomalies have been trimmed.
// Misfit is what the principal components leave unexplained, which finds ordinary values
// that do not go together. Extremity is how far the worst cell lies in a tail of its own column,
// which the other two would average away.
type Detector struct {
	scales []scale
	gains  []float64
	copies int // that a row of the sample usually has, with itself
	reference
	halves             [2]*subspace // each of half the less remote rows
	remoteness, misfit powerTail
	calibration        calibration // of the stronger of those two
	extremities        [2]extremity
}

// NewDetector needs at least [LeastRows] rows, of one width.
func NewDetector(rows [][]float64) *Detector {
	d := &Detector{scales: scalesOf(rows)}
	d.gains = linalg.Map(d.scales, scale.gain)
	z := linalg.Map(rows, d.standardiseOwn)
	d.trim(Spaced(z, min(max(referenceCells/len(d.scales), leastReferenceRows), mostReferenceRows)))
	remote := mapRows(z, d.remotenessOf)
	usual := linalg.Pick(z, lessRemote(remote))
	for half := range d.halves {
		own := linalg.Tabulate(len(usual)/2, func(i int) []float64 { return usual[2*i+half] })
		d.halves[half] = fitSubspace(zeroFilled(own))
	}
	misfits := mapRows(z, d.misfitOf)
	d.remoteness, d.misfit = fitPowerTail(remote), fitPowerTail(misfits)
	d.calibration = newCalibration(linalg.Tabulate(len(z), func(i int) float64 {
		a, b := d.rarities(remote[i], misfits[i])
		return max(a, b)
	}))
	d.extremities = fitExtremities(z, d.scales)
	return d
}

// gain converts a column to sds. The rarer of two values lies as far out as a normal value of
// that rarity, since in sds every rare category would drown the numbers.
func (s scale) gain() float64 {
	switch {
	case s.sd == 0:
		return 0
	case s.gap > 0:
		return math.Sqrt(-2*math.Log(s.rarer)) / s.gap
	}
	return 1 / s.sd
}

func (d *Detector) standardise(x []float64) []float64 {
	return linalg.Tabulate(len(d.scales), func(j int) float64 {
		s := &d.scales[j]
		gap := x[j] - s.centre
		if s.sd == 0 && math.Abs(gap) > 0 {
			return math.Sqrt(float64(s.count)) // as many sds as a lone departure of any size has
		}
		return min(max(gap*d.gains[j], -farthest), farthest)
	})
}

// standardiseOwn treats a row of the sample as the others would, if it were new.
func (d *Detector) standardiseOwn(x []float64) []float64 {
	z := d.standardise(x)
	for j := range z {
		if s := &d.scales[j]; s.paired && math.Abs(x[j]-s.median) > 0 {
			z[j] = math.Sqrt(float64(s.count))
		}
	}
	return z
}

// trim makes the less remote of the rows the reference. It judges them by the nearest row of each
// of many small subsamples (Sugiyama and Borgwardt 2013), from which a group cannot hide.
func (d *Detector) trim(z [][]float64) {
	d.reference, d.copies = newReference(zeroFilled(z)), min(usualCopies(z), mostCopies)
	remoteness := mapRows(z, func(z []float64) float64 {
		distances := d.distancesOfOthers(z)
		least := distances[:max(len(distances)/subsampleRows, 1)]
		for rest := range slices.Chunk(distances[len(least):], len(least)) {
			for s, distance := range rest {
				if distance < least[s] {
					least[s] = distance
				}
			}
		}
		return stat.Mean(least, nil) / cellsOf(z)
	})
	d.reference = newReference(d.rows.PickRows(lessRemote(remoteness)))
}

// lessRemote lists the rows that trimming keeps, in order.
func lessRemote(remoteness []float64) []int {
	kept := linalg.Ranking(remoteness)[:len(remoteness)-int(trimmed*float64(len(remoteness)))]
	slices.Sort(kept)
	return kept
}

// distancesOfOthers puts z's own copies out of reach, so that a row of the sample scores as it
// would if it were new. Any more than usual show that the row is common.
func (d *Detector) distancesOfOthers(z []float64) []float64 {
	distances := d.distances(z)
	for range d.copies {
		if self := slices.Index(distances, 0); self >= 0 {
			distances[self] = math.Inf(1)
		}
	}
	return distances
}

// neighbours returns the reference's nearest rows, and their mean distance from z.
func (d *Detector) neighbours(z []float64) (rows []int, distance float64) {
	distances := d.distancesOfOthers(z)
	rows = nearest(distances, max(len(distances)/neighboursOneIn, leastNeighbours))
	return rows, stat.Mean(linalg.Pick(distances, rows), nil)
}

// remotenessOf, like misfitOf, is for each cell that z has, so that blanks change it little.
func (d *Detector) remotenessOf(z []float64) float64 {
	_, distance := d.neighbours(z)
	return distance / cellsOf(z)
}

func cellsOf(z []float64) float64 { return float64(max(len(z)-floats.Count(math.IsNaN, z), 1)) }

// residuals are those of the half that fits z worse. For a row of the sample, that is the half
// that lacks it.
func (d *Detector) residuals(z []float64) []float64 {
	a, b := d.halves[0].residuals(z), d.halves[1].residuals(z)
	if linalg.Dot(a, a) > linalg.Dot(b, b) {
		return a
	}
	return b
}

func (d *Detector) misfitOf(z []float64) float64 {
	r := d.residuals(z)
	return math.Sqrt(linalg.Dot(r, r) / cellsOf(z))
}

// rarities puts the two signs on one scale.
func (d *Detector) rarities(remoteness, misfit float64) (ofRemoteness, ofMisfit float64) {
	// Misfit that varies less than remoteness shows that the components describe the rows well.
	spread := min(d.remoteness.slope/d.misfit.slope, 1)
	return d.remoteness.rarity(remoteness), d.misfit.rarity(misfit) - mostHandicap*spread*spread
}

// Score returns −log₁₀ of the share of rows like the sample's that are as odd as x.
func (d *Detector) Score(x []float64) float64 {
	z := d.standardise(x)
	a, b := d.rarities(d.remotenessOf(z), d.misfitOf(z))
	// Extremity is calibrated apart, or rows that are remote for their rare categories would hide it.
	return max(d.calibration.rarity(max(a, b)), d.extremities[0].score(z), d.extremities[1].score(z))
}

// Deviations returns how far each cell of x is out, by the sign that decides its score.
func (d *Detector) Deviations(x []float64) []float64 {
	z, score := d.standardise(x), d.Score(x)
	for _, e := range d.extremities {
		if e.score(z) == score {
			return e.excesses(z)
		}
	}
	if remote, misfit := d.rarities(d.remotenessOf(z), d.misfitOf(z)); misfit > remote {
		return d.residuals(z)
	}
	others, _ := d.neighbours(z)
	deviations := make([]float64, len(z))
	for _, j := range present(z) {
		for _, i := range others {
			deviations[j] += math.Abs(z[j]-d.rows.At(i, j)) / float64(len(others))
		}
	}
	return deviations
}
