package drift

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete/internal/fault"
	"example.com/accrete/internal/schema"
)

const (
	mostWitnesses = 3
	refitBlocks   = 40 // between fits, which cost as much as eight blocks of the other tests
	shrinkage     = 10 // rows without signal that each bin starts with

	// The correlation must be this many standard errors below zero, and not just gone.
	leastReversal = 3
)

// flips looks for labels whose relation to the columns has reversed. The model's errors would not
// show that for long, as a quick learner turns round within ten rows. So it keeps a small model
// of its own, and correlates that with the labels of each block.
type flips struct {
	witnesses []witness
	pair      [2]code // the commonest classes, which it tells apart
	age       int     // in blocks

	latest        [ringBlocks]float64 // the correlations in standard errors, the last first; 0 if there is none
	mean, squares average             // of the earlier ones
}

// A witness is a column that says much about the labels.
type witness struct {
	schema.Feature
	binning
	effects [mostBins]float64
}

type scores [blockRows]float64

// centre subtracts the mean of the labelled rows from them, zeroes the rest, and returns the sum of squares.
func (s *scores) centre(labels []code) (squares float64) {
	var all share
	for i, label := range labels {
		if label.isValue() {
			all.hits, all.cells = all.hits+s[i], all.cells+1
		}
	}
	for i, label := range labels {
		s[i] = (s[i] - all.value()) * float64(bit(label.isValue()))
		squares += s[i] * s[i]
	}
	return squares
}

// sides scores a block's labels: by their side of its mean, or by which of the two classes they are.
func (f *flips) sides(labels *column, block int) (s scores, squares float64) {
	cells := labels.ring.block(block)
	for i, label := range cells {
		if labels.Reading != schema.AsNumber {
			s[i] = float64(bit(label == f.pair[0]) - bit(label == f.pair[1]))
		} else if label.isValue() {
			s[i] = label.number()
		}
	}
	if labels.Reading == schema.AsNumber {
		s.centre(cells)
		for i := range s {
			s[i] = float64(bit(s[i] > 0))
		}
	}
	squares = s.centre(cells)
	return s, squares
}

// agreement returns what each row of a block adds to the correlation between the witnesses and the
// labels, in its standard errors under a permutation of the rows.
func (f *flips) agreement(k *check, labels *column, block int) (products scores) {
	for i := range f.witnesses {
		w := &f.witnesses[i]
		at := slices.IndexFunc(k.columns, func(c *column) bool { return c.Feature == w.Feature })
		if at < 0 {
			continue
		}
		for row, cell := range k.columns[at].ring.block(block) {
			if cell > blank {
				products[row] += w.effects[w.bin(cell)%mostBins]
			}
		}
	}
	cells := labels.ring.block(block)
	sides, spread := f.sides(labels, block)
	labelled := countBlanks(cells)[0]
	const rounding = 1e-12
	if spread *= products.centre(cells); labelled < swingCells || spread < rounding {
		return scores{}
	}
	scale := math.Sqrt(float64(labelled-1) / spread)
	for i := range products {
		products[i] *= sides[i] * scale
	}
	return products
}

func (f *flips) check(k *check, labels *column) {
	if oldest := f.latest[ringBlocks-1]; oldest != 0 {
		f.mean.add(oldest)
		f.squares.add(oldest * oldest)
	}
	copy(f.latest[1:], f.latest[:])
	f.latest[0], f.age = 0, min(f.age+1, 2*refitBlocks)
	if len(f.witnesses) > 0 {
		for _, product := range f.agreement(k, labels, 0) {
			f.latest[0] += product
		}
	}
	blocks, doubted := f.reversed(k.evidence)
	switch {
	case blocks > 0:
		f.report(k, labels, blocks)
	case labels.rows >= youngRows && labels.rows <= ringRows && f.age >= youngRows/blockRows,
		f.age >= refitBlocks && !doubted, f.age == 2*refitBlocks:
		f.fit(k, labels)
	}
}

// reversed returns how many of the latest blocks show a reversal, if any do, and whether they lean that way.
func (f *flips) reversed(evidence float64) (blocks int, doubted bool) {
	usual, spread := 0.0, 1.0
	if f.mean.steps >= leastSwings {
		usual, spread = max(0, f.mean.mean), math.Sqrt(max(1, f.squares.mean-f.mean.mean*f.mean.mean))
	}
	sum, n := 0.0, 0.0
	for i, z := range f.latest {
		sum, n = sum+z, n+float64(bit(z != 0))
		doubted = doubted || sum < 0 && i >= 1
		if doubt := spread * math.Sqrt(n); sum < -leastReversal*doubt && n*usual-sum > math.Sqrt(2*evidence)*doubt {
			return i + 1, true
		}
	}
	return 0, doubted
}

func (f *flips) report(k *check, labels *column, blocks int) {
	age, sum, least := 0, 0.0, 0.0
	for block := range min(blocks+1, ringBlocks) {
		products := f.agreement(k, labels, block)
		for row, product := range slices.Backward(products[:]) {
			if sum += product; sum < least {
				age, least = (block+1)*blockRows-row, sum
			}
		}
	}
	var names []string
	for i := range f.witnesses {
		w := &f.witnesses[i]
		names = append(names, w.Name)
		for bin := range w.effects {
			w.effects[bin] = -w.effects[bin] // ready for a flip back
		}
	}
	how := ": high labels have changed places with low ones"
	if labels.Reading != schema.AsNumber {
		how = ": " + labels.show(k, f.pair[0]) + " has changed places with " + labels.show(k, f.pair[1])
	}
	change := labels.entry(LabelsFlipped, ofFlips, k.stamp(age), 1, "flipped", how+", to judge by "+fault.List(names))
	change.row = k.row
	k.found = append(k.found, change)
	f.latest, f.age = [ringBlocks]float64{}, 0
}

// fit chooses the witnesses from the rows in the rings.
func (f *flips) fit(k *check, labels *column) {
	if labels.values.cutFrom == 0 {
		return
	}
	if labels.Reading != schema.AsNumber {
		classes := cut(labels.ring.values(0, ringRows), false)
		copy(f.pair[:], classes.edges[:])
	}
	var sides [ringBlocks]scores
	for block := range sides {
		sides[block], _ = f.sides(labels, block)
	}
	type candidate struct {
		witness
		gain float64
	}
	var candidates []candidate
	for _, c := range k.columns {
		if c.values.cutFrom == 0 {
			continue
		}
		if w, gain := c.testify(&sides); gain > 0 {
			candidates = append(candidates, candidate{w, gain})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.gain, a.gain), cmp.Compare(a.Name, b.Name))
	})
	f.witnesses, f.age = nil, 0
	for _, c := range candidates[:min(len(candidates), mostWitnesses)] {
		f.witnesses = append(f.witnesses, c.witness)
	}
}

// testify returns the mean score in each of the column's bins, and by how much that explains
// more of the scores than chance would.
func (c *column) testify(sides *[ringBlocks]scores) (w witness, gain float64) {
	w = witness{Feature: c.Feature, binning: c.values.binning}
	var rows, squares [mostBins]float64
	for block := range sides {
		for row, cell := range c.ring.block(block) {
			if side := sides[block][row]; cell > blank && side != 0 {
				bin := w.bin(cell) % mostBins
				w.effects[bin], squares[bin], rows[bin] = w.effects[bin]+side, squares[bin]+side*side, rows[bin]+1
			}
		}
	}
	for bin, sum := range w.effects {
		w.effects[bin] = sum / (rows[bin] + shrinkage)
		gain += (sum*sum - squares[bin]) / (rows[bin] + shrinkage)
	}
	return w, gain
}
