package accrete_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"example.com/accrete"
	"example.com/accrete/forest"
	"example.com/accrete/internal/rig"
)

func TestCorrectedRowsKeepTheirPlaces(t *testing.T) {
	for name, spec := range map[string]accrete.Spec{"learned": {}, "delayed": {Delay: 2}} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t, spec, rig.Parse("x|y", "1|a", "2|b", "3|a", "4|a"))
			labels := accrete.Column{Text: []string{"c", "b", "b"}}
			unknown, err := r.Correct(rig.Parse("x|y", "1|a", "9|a", "4|a"), labels)
			rig.Must(t, err)
			rig.Want(t, "unknown", unknown, []int{1})
			r = r.Reloaded()
			r.MustLearn(rig.Parse("x|y", "5|a", "6|a"))
			rig.Want(t, "labels", r.Labels()[:4], []float64{2, 1, 0, 1})
			rig.Want(t, "rows", r.Rows(), 6)
		})
	}
}

func TestARowThatIsNoLongerStoredIsCorrected(t *testing.T) {
	spec := accrete.Spec{Target: "y", MaxMemory: 1 << 20, Params: accrete.Params{"preset": "fast"}}
	m, lines, wrong := rig.NewModel(t, forest.Kind(), spec), []string{"x|shop|y"}, []string{"x|shop|y"}
	for i := range 6000 {
		line := fmt.Sprintf("%d.5|s%d|a", i, i%3)
		if i < 300 && i%3 == 0 {
			line = fmt.Sprintf("%d.5|odd|a", i)
			wrong = append(wrong, line)
		}
		lines = append(lines, line)
	}
	rig.Must(t, m.Learn(rig.Parse(lines...)))
	unknown, err := m.Correct(rig.Parse(wrong...), accrete.Column{Text: rig.Repeat(100, "b")})
	rig.Must(t, err)
	p, err := m.Predict(rig.Parse("x|shop", "150.5|odd", "151.5|s1"))
	rig.Must(t, err)
	rig.Want(t, "answers", []any{p.Labels, len(unknown), m.Rows()}, []any{[]string{"b", "a"}, 0, 6000})
	done, err := m.Forget(t.Context(), accrete.ForgetOptions{Where: map[string][]string{"y": {"b"}}, DryRun: true})
	rig.Must(t, err)
	rig.Want(t, "rows with the right label", done.Removed, 100)
}

func TestBaselinesWaitForLateLabels(t *testing.T) {
	r := rig.New(t, accrete.Spec{}, rig.Labelled("a", "a"))
	late := rig.Labelled("b", "b", "b", "b", "b", "b")
	p, err := r.Predict(late)
	rig.Must(t, err)
	r.MustLearn(rig.Labelled("b", "b", "b")) // after which both baselines say b
	before := r.Summary().Metrics
	rig.Must(t, r.LearnWith(late, accrete.TableOptions{Predicted: p}))
	for _, name := range []string{"majority_accuracy", "repeat_accuracy"} {
		rig.Want(t, name, math.Round(11*r.Summary().Metrics[name]), math.Round(5*before[name]))
	}
	rig.Want(t, "rows when it predicted", p.Learned, 2)
}

func TestLossesAreToldByTheRowsAsGiven(t *testing.T) {
	lines := []string{"day|y"}
	for day := 28; day > 0; day-- { // so they are reversed
		lines = append(lines, fmt.Sprintf("2025-01-%02d|%d.5", day, day*day))
	}
	r, losses := rig.New(t, accrete.Spec{}), map[int]float64{}
	scored := func(row int, loss, _ float64) { losses[row] = loss }
	rig.Must(t, r.LearnWith(rig.Parse(lines...), accrete.TableOptions{Scored: scored}))
	rig.Want(t, "those of the last two days", []float64{losses[0], losses[1]}, []float64{28*28 - 27*27, 27*27 - 26*26})
}

// A stalled learner predicts a large table until it is told to stop.
type stalled struct {
	accrete.Learner
	began, ended chan struct{}
}

func (s stalled) Predict(b *accrete.Batch, q accrete.Query, out *accrete.Prediction) {
	if b.Len() > 50 {
		close(s.began)
		<-s.ended
	}
	s.Learner.Predict(b, q, out)
}

func TestABulkPredictionHoldsUpNoOther(t *testing.T) {
	kind, l := new(rig.Recorder).Kind(), stalled{began: make(chan struct{}), ended: make(chan struct{})}
	usual := kind.New
	kind.New = func(c accrete.Config) (_ accrete.Learner, err error) {
		l.Learner, err = usual(c)
		return l, err
	}
	m, done := rig.NewModel(t, kind, accrete.Spec{Target: "y"}), make(chan error)
	rig.Must(t, m.Learn(rig.Labelled("a")))
	go func() {
		_, err := m.Predict(rig.Counting(0, 100))
		done <- err
	}()
	<-l.began
	go func() { done <- m.Learn(rig.Labelled("b")) }()
	for range 20 { // by the end of which the writer is waiting
		time.Sleep(time.Millisecond)
		_, err := m.Predict(rig.WithX("1"))
		rig.Must(t, err)
	}
	close(l.ended)
	rig.Must(t, <-done)
	rig.Must(t, <-done)
}
