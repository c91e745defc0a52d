package monitor

import "testing"

func TestEvidenceForAlignments(t *testing.T) {
	collapsed, even := []float64{0.9, 0.1, 0}, []float64{0.4, 0.3, 0.3}
	raw := outcome{distance: 2, shares: collapsed, sureness: 0.8, information: 0.2}
	for name, c := range map[string]struct {
		aligned           outcome
		restores, revives bool
	}{
		"ordinary again":     {outcome{nil, 0.1, collapsed, 0.9, 0.2}, true, false},
		"near, but in doubt": {outcome{nil, 0.1, even, 0.5, 0.2}, false, false},
		"classes are back":   {outcome{nil, 1.9, even, 0.8, 0.7}, false, true},
		"further away":       {outcome{nil, 2.3, even, 0.8, 0.7}, false, false},
	} {
		restores, revives := c.aligned.restores(raw), c.aligned.revives(raw)
		if restores != c.restores || revives != c.revives {
			t.Errorf("%s: restores is %v, and revives %v", name, restores, revives)
		}
	}
}
