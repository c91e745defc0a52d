package inherit

import (
	"math"
	"slices"
	"strconv"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
)

const (
	roundedFigures = 2 // of the mean target of rows too few for a group

	// The bar for the probability of a stand-in's class is the least among its group's rows, to this
	// power. So it is high where classes are clean, and next to none where they are noisy.
	barPower = 4

	// Below the bar, it is accepted with the ratio to this power. At 1, clean classes still
	// overlap more than the rows did.
	strictness = 3
)

// A Teacher returns what the model of the real rows says of some inputs: a number, or a
// probability for each output. That is valid until the next call.
type Teacher func(*rows.Example) []float64

// A lesson makes the stand-ins of one group agree with their targets. Drawn blindly, they would
// lose whatever is not linear within the group, and all that its categories say. The teacher is
// only compared with itself on the group's rows, so those of a concept that has passed keep it.
type lesson struct {
	*condenser
	members []rows.Example
	fits    []float64 // by member: the teacher's error, or its probability of the class
}

func (c *condenser) study(members []rows.Example) *lesson {
	l := &lesson{condenser: c, members: members}
	for k := 0; k < len(members) && len(members) >= leastGroup; k++ {
		fit := c.teacher(&members[k])[members[k].Output]
		if c.rows.Numeric {
			fit = members[k].Value - fit
		}
		l.fits = append(l.fits, fit)
	}
	return l
}

func (l *lesson) meanFit() float64 { return num.Sum(l.fits) / float64(len(l.fits)) }

// value returns the number for a stand-in: the teacher's, with the same blend of its errors as the
// inputs have of the rows. Rows too few for a group leave only their rounded mean.
func (l *lesson) value(drawn *rows.Example, blend []float64) (value float64) {
	switch {
	case !l.rows.Numeric:
		return 1
	case l.fits == nil:
		for _, e := range l.members {
			value += e.Value / float64(len(l.members))
		}
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', roundedFigures, 64), 64) // it was a number
		return value
	}
	if value = l.teacher(drawn)[0] + l.meanFit() + num.Dot(blend, l.fits); l.rows.Bounds.Low >= 0 {
		return max(value, 0) // or an amount would no longer be taken for one
	}
	return value
}

// accepts tends to refuse a stand-in that has strayed from a class of which the teacher is sure. To refuse
// those of a doubtful class too would remove the doubt.
func (l *lesson) accepts(drawn *rows.Example) bool {
	if l.rows.Numeric || l.fits == nil {
		return true
	}
	bar := math.Pow(slices.Min(l.fits), barPower)
	return l.secret.Float64() <= math.Pow(l.teacher(drawn)[drawn.Output]/bar, strictness)
}
