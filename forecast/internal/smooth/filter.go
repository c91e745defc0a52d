package smooth

import "math"

// A rate is one setting of Holt's method with a damped trend. Only a share of the trend is
// carried forward, which with a slow trend gives the theta method.
type rate struct{ level, trend, damping, share float64 }

// reach returns the multiple of the trend that is added over so many steps.
func (r *rate) reach(steps float64) float64 {
	if r.share == 0 {
		return 0
	}
	return r.share * r.damping * (1 - power(r.damping, int(steps))) / (1 - r.damping)
}

func (r *rate) first() float64 { return r.share * r.damping }

func power(x float64, n int) float64 {
	result := 1.0
	for ; n > 0; n, x = n/2, x*x {
		if n%2 == 1 {
			result *= x
		}
	}
	return result
}

// A filter follows a series at one rate. Now and then it is copied to its anchor, whose
// forecasts are scored until the next time.
type filter struct {
	level, trend             float64
	anchorLevel, anchorTrend float64
	near, far                float64 // the mean absolute errors, one step ahead and from the anchor
	lately                   float64 // the same from the anchor, over its last few spans
	strain                   float64 // the last error, if it was cut short
}

// A lesson is a value as one view sees it.
type lesson struct {
	scale                int
	y, u, shift          float64 // u is y on the view's scale, less the shift
	young                float64 // the rate of a running mean of all the values
	lossRate, latelyRate float64
	anchor               bool
}

func (f *filter) learn(l *lesson, r *rate, reach float64) {
	expected := f.level + r.first()*f.trend
	miss := l.u - expected
	size := math.Abs(l.y - restore(l.scale, expected+l.shift))
	// One large error moves the level little. A second on the same side is a shift.
	if limit := outlier * f.near; size > limit && limit > 0 && miss*f.strain <= 0 {
		miss, f.strain = miss*limit/size, miss
	} else if size <= limit {
		f.strain = 0
	}
	f.near += (size - f.near) * l.lossRate
	size = math.Abs(l.y - restore(l.scale, f.anchorLevel+reach*f.anchorTrend+l.shift))
	f.far, f.lately = f.far+(size-f.far)*l.lossRate, f.lately+(size-f.lately)*l.latelyRate

	level := expected + larger(r.level, l.young)*miss
	if r.share > 0 {
		f.trend += larger(r.trend, l.young) * (level - f.level - f.trend)
	}
	if f.level = level; l.anchor {
		f.anchorLevel, f.anchorTrend = f.level, f.trend
	}
}

// larger is max without its care for NaN, which is slow.
func larger(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}
