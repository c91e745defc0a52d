package forest

import "slices"

// A fence keeps absurd targets out of the trees. It sets aside the few most
// extreme on each side, and takes a target as absurd if it lies a hundred times
// the range of the others beyond them. Such values count once they recur.
type fence struct {
	seen            int64
	lowest, highest []float64 // most extreme first; highest is negated
}

const (
	fenceExtremes = 16
	fenceReach    = 100
)

func (f *fence) add(y float64) {
	f.seen++
	f.lowest, f.highest = keepLeast(f.lowest, y), keepLeast(f.highest, -y)
}

func keepLeast(least []float64, v float64) []float64 {
	if len(least) == fenceExtremes {
		if v >= least[fenceExtremes-1] {
			return least
		}
		least = least[:fenceExtremes-1]
	}
	at, _ := slices.BinarySearch(least, v)
	return slices.Insert(least, at, v)
}

// inner returns the range of the targets without the extremes.
func (f *fence) inner() (low, high float64) {
	if len(f.lowest) == 0 {
		return 0, 0
	}
	aside := min(int(min(2+f.seen/500, fenceExtremes-1)), len(f.lowest)/4)
	return f.lowest[aside], -f.highest[aside]
}

// bounds is a fence as it stands.
type bounds struct{ low, high float64 }

func (f *fence) bounds() bounds {
	low, high := f.inner()
	return bounds{low, high}
}

// tame returns y, or the nearest ordinary target if y is absurd.
func (b bounds) tame(y float64) float64 {
	reach := fenceReach * (b.high - b.low)
	if reach > 0 && (y > b.high+reach || y < b.low-reach) {
		return clamp(y, b.low, b.high)
	}
	return y
}
