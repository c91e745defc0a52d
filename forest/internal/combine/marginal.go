package combine

import (
	"math"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/vote"
	"example.com/accrete/internal/codec"
)

// A marginal keeps the mean answer at the mean label, for a rare class or an amount that is
// mostly zero. A stack meets too few such events to do so. But all rows tell the mean label,
// and the mean answer needs no labels at all.
type marginal struct {
	lasting, recent moments // of the labels, over many events and over the latest rows
	answers         moments // before correction

	signed bool // a label has been negative, so a mean near zero is no sign of rarity
	factor float64
}

// moments are fading means of a value and of its square.
type moments struct{ rows, mean, square float64 }

func (m *moments) add(v, weight, memory float64) {
	v, m.rows = num.Finite(v), min(m.rows, memory)+weight
	m.mean += (v - m.mean) * weight / m.rows
	m.square += (v*v - m.square) * weight / m.rows
}

// rate returns the share of rows that are events, if all events were of one size.
func (m *moments) rate() float64 { return num.Clamp(m.mean*m.mean/m.square, 0, 1) }

// rarity rises from 0 to 1 as events become rare.
func (m *marginal) rarity() float64 {
	if m.signed {
		return 0
	}
	return num.Ramp(m.lasting.rate(), commonRate, rareRate)
}

func (m *marginal) deriveFactor() {
	if m.factor = 1; m.rarity() == 0 || !(m.answers.mean > 0 && m.lasting.mean > 0) {
		return
	}
	// The lasting mean holds only within two standard errors of the recent count of events.
	event := m.lasting.square / m.lasting.mean / m.recent.rows
	root := math.Sqrt(max(m.recent.mean, 0) / event)
	low, high := max(root-1, 0), root+2
	mean := num.Clamp(m.lasting.mean, event*low*low, event*high*high)

	// Where a few sure answers make up their mean, it is as noisy as the labels'.
	evidence := m.answers.rate() * m.answers.rows
	ratio := num.Clamp(mean/m.answers.mean, 1.0/greatestFactor, greatestFactor)
	m.factor = math.Pow(ratio, m.rarity()*evidence/(evidence+priorEvents))
}

// marginals has one for each output.
type marginals []marginal

func (all *marginals) observe(outputs int, label *vote.Label) {
	for len(*all) < outputs {
		*all = append(*all, marginal{factor: 1})
	}
	for output := range *all {
		m, truth := &(*all)[output], label.Truth(output)
		m.signed = m.signed || truth < 0
		m.lasting.add(truth, label.Weight, lastingEvents/m.lasting.rate())
		m.recent.add(truth, label.Weight, recentRows)
	}
}

// learn counts an answer, which has been corrected.
func (all marginals) learn(answer []float64, label *vote.Label) {
	all, total := all[:min(len(all), len(answer))], 1.0
	if !label.Numeric {
		total = num.Sum(answer[len(all):])
		for output := range all {
			total += answer[output] / all[output].factor
		}
	}
	for output := range all {
		m := &all[output]
		memory := min(recentRows, m.lasting.rows/youngShare, answerEvents/m.answers.rate())
		m.answers.add(answer[output]/m.factor/total, label.Weight, memory)
		m.deriveFactor()
	}
}

func (all marginals) correct(answer []float64, numeric bool) {
	for output := range min(len(all), len(answer)) {
		answer[output] *= all[output].factor
	}
	if !numeric {
		num.Scale(answer, 1/num.Sum(answer))
	}
}

// eventRate is the share of rows that are events of any kind: of any class but the commonest.
func (all marginals) eventRate(numeric bool) float64 {
	switch {
	case len(all) == 0 || numeric && all[0].signed:
		return 1
	case numeric:
		return all[0].lasting.rate()
	}
	commonest := 0.0
	for i := range all {
		commonest = max(commonest, all[i].lasting.mean)
	}
	return 1 - commonest
}

// scarcity is the rarity of all events together.
func (all marginals) scarcity(numeric bool) float64 {
	return num.Ramp(all.eventRate(numeric), commonRate, rareRate)
}

func (all *marginals) code(c *codec.Coder) {
	codec.Slice(c, (*[]marginal)(all), func(m *marginal) {
		for _, m := range []*moments{&m.lasting, &m.recent, &m.answers} {
			c.Between(0, math.MaxFloat64, &m.rows, &m.square)
			c.Finite(&m.mean)
		}
		c.Bool(&m.signed)
		c.Between(1.0/greatestFactor, greatestFactor, &m.factor)
	})
}
