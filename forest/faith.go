package forest

// A faith is how far to follow the stack away from the slow blend. The stack learns
// quickly, so where labels come late and in runs it is fitted to a run that has ended.
//
// It is the least-squares slope of the blend's errors on the stack's departures.
type faith struct{ product, squared float64 }

func (f *faith) share() float64 { return clamp((f.product+1)/(f.squared+1), 0, 1) }

// learn measures a numeric target in units of sd.
func (f *faith) learn(blend, stack []float64, j judge, sd float64) {
	const keep, furthest = 0.999, 3
	unit := 1.0
	if j.numeric {
		unit = 1 / sd
	}
	f.product, f.squared = keep*f.product, keep*f.squared
	for output, vote := range blend {
		departure := clamp(unit*(stack[output]-vote), -furthest, furthest)
		miss := clamp(unit*(float64(bit(output == j.output))*j.value-vote), -furthest, furthest)
		f.product, f.squared = f.product+departure*miss, f.squared+departure*departure
	}
}
