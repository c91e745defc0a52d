package match

import (
	"errors"
	"fmt"
	"math"
)

// Options adjusts a matching. The zero value learns the prior from the atoms.
type Options struct {
	// Prior fixes the parts that it sets. The others are learned.
	Prior Prior

	// Mass is the number of atoms that a site is expected to hold, before any are
	// seen. A larger one gives more components. The default is 1.
	Mass float64

	// Width, if set, makes Fit search from Mass for the mass that gives the most
	// components up to this number. There are never fewer than the largest site
	// has atoms. Later changes keep the mass, not the width.
	Width int

	// EitherSign says that an atom and its negative are the same thing, as latent
	// features are. The prior's mean is then zero.
	EitherSign bool

	// MAP maximises over the components' true values instead of integrating them
	// out, and stops after five sweeps, as suits neurons. It needs the whole Prior.
	MAP bool

	// Seed chooses the order in which sites are revisited.
	Seed uint64
}

// A Prior says where atoms come from, in their own units. Each field has a value
// for each column, or one value for all.
type Prior struct {
	Mean   []float64 // of the components
	Spread []float64 // standard deviation of the components about Mean
	Noise  []float64 // standard deviation of an atom of weight 1 about its component
}

func (o *Options) check() error {
	switch p := o.Prior; {
	case !(o.Mass >= 0 && o.Mass <= math.MaxFloat64):
		return fmt.Errorf("the mass is %v; use a positive number", o.Mass)
	case o.Width < 0:
		return fmt.Errorf("the width is %d; use a positive number", o.Width)
	case o.EitherSign && len(p.Mean) > 0:
		return errors.New("atoms of either sign have a mean of zero; leave the prior's mean unset")
	case o.MAP && (len(p.Spread) == 0 || len(p.Noise) == 0 || len(p.Mean) == 0 && !o.EitherSign):
		return errors.New("the MAP form cannot learn the prior; set its mean, spread and noise")
	}
	return nil
}

func (p *Prior) check(columns int) error {
	return errors.Join(
		checkValues("the prior's mean", p.Mean, columns, -MaxValue, MaxValue),
		checkValues("the spread", p.Spread, columns, 1/MaxValue, MaxValue),
		checkValues("the noise", p.Noise, columns, 1/MaxValue, MaxValue),
	)
}

// checkValues vets a vector that may be unset, or have one value for all columns.
func checkValues(what string, values []float64, columns int, least, most float64) error {
	if len(values) > 1 && len(values) != columns {
		return fmt.Errorf("%s has %d values; give one, or one for each of the %d columns", what, len(values), columns)
	}
	for _, v := range values {
		if !(v >= least && v <= most) {
			return fmt.Errorf("%s holds %v; use numbers from %g to %g", what, v, least, most)
		}
	}
	return nil
}

// inColumn reads a vector that may have one value for all columns.
func inColumn(values []float64, column int) float64 {
	return values[min(column, len(values)-1)]
}
