package timeline

import (
	"testing"

	"example.com/accrete/learner"
)

func TestOldRowsKeepRoughTimesAndLateOnesExact(t *testing.T) {
	const rows, marks = 50_000, 400
	line := Line{Budget: marks * markBytes}
	for row := int64(1); row <= rows; row++ {
		line.Add(row, learner.Time{Value: float64(row / 2), Form: learner.PlainTime})
	}
	for row := int64(1); row <= rows; row++ {
		behind := row/2 - int64(line.At(row).Value)
		if behind < 0 || behind > 2*rows/marks || behind > 0 && row > rows-marks/4 || line.Size() > line.Budget {
			t.Fatalf("row %d is %d steps behind, in %d bytes", row, behind, line.Size())
		}
	}
}

func TestSpans(t *testing.T) {
	for text, want := range map[string]string{
		"3d": "3d", "72h": "3d", "2 weeks": "14d", "1h30m": "90m", "1.5 Days": "36h", "250ms": "0.25s", "0d": "",
		"2 steps": "2steps", "3": "?", "1M": "?", "1mo": "?", "-1d": "?", "1d2steps": "?", "999999999999w": "?",
	} {
		span, err := ParseSpan(text)
		if (err != nil) != (want == "?") || err == nil && span.String() != want {
			t.Errorf("%q gives %q and %v; want %q", text, span, err, want)
		}
	}
}

func FuzzSpansReadAsTheyAreSpelled(f *testing.F) {
	for _, seed := range []string{"3d", "1h 30.5m", "0.001ms", "2.5steps"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if span, err := ParseSpan(text); err == nil {
			if again, err := ParseSpan(span.String()); err != nil || again.Length != span.Length {
				t.Errorf("%q is spelled %q, which gives %v and %v", text, span, again, err)
			}
		}
	})
}
