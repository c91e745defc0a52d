package metrics

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"os"
	"testing"

	"example.com/accrete/internal/codec"
)

// stream returns the outcomes that testdata/reference.py scores, for this many
// classes or, with none, for numbers.
func stream(classes int) []Outcome {
	state := int64(1)
	draw := func() float64 {
		state = state * 48271 % math.MaxInt32
		return float64(state) / math.MaxInt32
	}
	outcomes := make([]Outcome, 2500)
	for i := range outcomes {
		o := &outcomes[i]
		if classes == 0 {
			o.Label = 1e6 + 10*draw()
			o.Mean = o.Label + 4*draw() - 1
			o.Covered = math.Abs(o.Label-o.Mean) <= 2
			continue
		}
		o.Label = math.Floor(float64(classes) * math.Pow(draw(), 2))
		sum := 0.0
		for class := range classes {
			o.Probabilities = append(o.Probabilities, math.Pow(draw(), 3)+0.4*hit(float64(class), o.Label))
			sum += o.Probabilities[class]
		}
		for class := range classes {
			o.Probabilities[class] /= sum
		}
	}
	return outcomes
}

func weighted(outcomes []Outcome) []Outcome {
	for i := range outcomes {
		outcomes[i].Weight = 0.25 + float64(i%7*(i%7))
	}
	return outcomes
}

func feed(t *Tracker, outcomes ...Outcome) *Tracker {
	for _, o := range outcomes {
		o.Weight = cmp.Or(o.Weight, 1)
		t.Score(t.Scored()+1, o)
		t.Reveal(o.Label, o.Weight)
	}
	return t
}

func wantScores(t *testing.T, got, want map[string]float64) {
	t.Helper()
	for name, v := range want {
		tolerance := 1e-9
		if binned, ok := map[string]float64{"roc_auc": 5e-4, "average_precision": 2e-3}[name]; ok {
			tolerance = binned
		}
		if score, ok := got[name]; ok == math.IsNaN(v) || math.Abs(score-v) > tolerance {
			t.Errorf("%s is %v (defined: %v); want %v", name, score, ok, v)
		}
	}
}

func TestScoresAgreeWithScikitLearn(t *testing.T) {
	var reference map[string]struct{ Overall, Recent, Weighted map[string]float64 }
	data, err := os.ReadFile("testdata/reference.json")
	if err == nil {
		err = json.Unmarshal(data, &reference)
	}
	for name, classes := range map[string]int{"two": 2, "five": 5, "numbers": 0} {
		if len(reference[name].Weighted) == 0 {
			t.Fatalf("no reference for %s: %v", name, err)
		}
		tracker := feed(NewTracker(classes == 0), stream(classes)...)
		wantScores(t, tracker.Overall(), reference[name].Overall)
		wantScores(t, tracker.Recent(), reference[name].Recent)
		wantScores(t, feed(NewTracker(classes == 0), weighted(stream(classes))...).Overall(), reference[name].Weighted)
	}
}

func TestClassBaselines(t *testing.T) {
	tracker := NewTracker(false)
	for _, label := range []float64{0, 0, 1, 1, 1, 1, 0, 1} {
		feed(tracker, Outcome{Label: label, Probabilities: []float64{0, 1}})
	}
	// The majority is right at rows 2, 6 and 8, and repeating at 2, 4, 5 and 6.
	wantScores(t, tracker.Overall(), map[string]float64{
		"accuracy": 5. / 8, "majority_accuracy": 3. / 8, "repeat_accuracy": 4. / 8, "temporal_kappa": 0.25, "kappa": 0,
		"roc_auc": 0.5, "average_precision": 3. / 8,
	})
}

func TestNumberBaselines(t *testing.T) {
	tracker := feed(NewTracker(true), Outcome{Label: 2, Mean: math.NaN()}, Outcome{Label: 4, Mean: 3},
		Outcome{Label: 9, Mean: 6})
	wantScores(t, tracker.Overall(), map[string]float64{"mae": 2, "mean_mae": 4, "repeat_mae": 3.5})
}

func TestBaselinesAreWeighted(t *testing.T) {
	numbers := feed(NewTracker(true), Outcome{Label: 0, Mean: math.NaN(), Weight: 3},
		Outcome{Label: 8, Mean: 8}, Outcome{Label: 12, Mean: 12, Weight: 3})
	wantScores(t, numbers.Overall(), map[string]float64{"mean_mae": (8 + 3*10) / 4., "repeat_mae": (8 + 3*4) / 4.})
	classes := feed(NewTracker(false), Outcome{Label: 0}, Outcome{Label: 0}, Outcome{Label: 1, Weight: 5},
		Outcome{Label: 1})
	classes.Score(5, Outcome{Label: 1})
	wantScores(t, classes.Overall(), map[string]float64{"majority_accuracy": 2. / 8})
	if classes.Scored() != 4 {
		t.Errorf("%d rows were scored; want the 4 that have weight", classes.Scored())
	}
}

func TestNoAnswerIsAWrongClass(t *testing.T) {
	tracker := feed(NewTracker(false), Outcome{Label: 0}, Outcome{Label: 0, Probabilities: []float64{1}})
	wantScores(t, tracker.Overall(), map[string]float64{
		"accuracy": 0.5, "log_loss": -math.Log(1e-6) / 2, "calibration_error": 0, "roc_auc": math.NaN(),
	})
}

func TestUndefinedScoresAreLeftOut(t *testing.T) {
	for _, numeric := range []bool{false, true} {
		if scores := NewTracker(numeric).Overall(); len(scores) != 0 {
			t.Errorf("no rows score %v", scores)
		}
	}
	wantScores(t, feed(NewTracker(true), Outcome{Label: 1}, Outcome{Label: 1}).Overall(),
		map[string]float64{"mae": 1, "r2": math.NaN()})
}

func TestHistoryCoversTheStreamInBoundedSpace(t *testing.T) {
	const rows = 120_000
	tracker := NewTracker(true)
	for i := range rows {
		feed(tracker, Outcome{Label: float64(i + 1)})
	}
	spans, from := tracker.history.spans, int64(0)
	if len(spans) != rows/200 {
		t.Fatalf("%d spans; want them 200 rows long", len(spans))
	}
	for _, s := range spans {
		to := from + 200
		if s.LastRow != to || s.Scored != 200 || s.Previous != 200 || s.Model != float64((from+1+to)*100) {
			t.Fatalf("rows %d to %d have %+v", from+1, to, s)
		}
		from = to
	}
}

func TestDecodedTrackerContinues(t *testing.T) {
	for _, classes := range []int{0, 5} {
		encode := func(tracker *Tracker) *bytes.Buffer {
			var data bytes.Buffer
			if err := codec.Encode(&data, func(c *codec.Coder) { tracker.Code(c, Version, classes) }); err != nil {
				t.Fatal(err)
			}
			return &data
		}
		outcomes, resumed := weighted(stream(classes)), NewTracker(classes == 0)
		data := encode(feed(NewTracker(classes == 0), outcomes[:1234]...))
		decode := func(c *codec.Coder) { resumed.Code(c, Version, classes) }
		if err := codec.Decode(data, int64(data.Len()), decode); err != nil {
			t.Fatal(err)
		}
		whole := feed(NewTracker(classes == 0), outcomes...)
		feed(resumed, outcomes[1234:]...)
		if !bytes.Equal(encode(resumed).Bytes(), encode(whole).Bytes()) || !maps.Equal(resumed.Overall(), whole.Overall()) {
			t.Errorf("with %d classes, a resumed tracker has %v; want %v", classes, resumed.Overall(), whole.Overall())
		}
	}
}

func TestBaselinesDoNotStartFromZero(t *testing.T) {
	tracker := NewTracker(true)
	for row, year := range []float64{2001, 2003, 2002} {
		tracker.Score(int64(row+1), Outcome{Label: year, Mean: 2000, Weight: 1})
		tracker.Reveal(year, 1)
	}
	if scores := tracker.Overall(); scores["mean_mae"] != 1 || scores["repeat_mae"] != 4.0/3 {
		t.Errorf("the baselines score %v", scores)
	}
}
