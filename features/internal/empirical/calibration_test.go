package empirical

import (
	"math"
	"testing"

	"example.com/accrete/internal/linalg"
)

func TestValuesThatOftenLieFarOutAreNotRare(t *testing.T) {
	const n, far = 4000, 40
	c := newCalibration(linalg.Tabulate(n, func(i int) float64 {
		if i < far {
			return float64(100 + i)
		}
		return -math.Log(float64(i) / n)
	}))
	if got := c.rarity(100); !(got > 2 && got < 2.35) {
		t.Errorf("one value in 100 is as high, and its rarity is %v", got)
	}
}
