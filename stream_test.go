package accrete_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"example.com/accrete"
)

var resume = accrete.LearnOptions{Resume: true}

func TestEveryCheckpointResumesToTheSameModel(t *testing.T) {
	sources := func() []accrete.Source {
		return []accrete.Source{cut(counting(0, 150), 40), cut(counting(500, 510), 3), cut(counting(0, 150), 40)}
	}
	for _, spec := range []accrete.Spec{{}, {Delay: 5, Batch: 7}} {
		whole := newRig(t, spec)
		checkpoints := []*rig{whole.reloaded()}
		whole.learnFrom(accrete.LearnOptions{OnRows: func(*accrete.Table, *accrete.Prediction) error {
			checkpoints = append(checkpoints, whole.reloaded())
			return nil
		}}, sources()...)
		for _, r := range append(checkpoints, whole.reloaded()) {
			done := r.Summary().Rows
			progress := r.learnFrom(resume, sources()...)
			want(t, fmt.Sprintf("skipped, learned and same bytes after %d rows of %+v", done, spec),
				[]any{progress.Skipped, progress.Rows, bytes.Equal(r.bytes(), whole.bytes())}, []any{done, 310 - done, true})
		}
	}
}

func TestResumeLearnsOnlyWhatWasAppended(t *testing.T) {
	r := newRig(t, accrete.Spec{})
	r.learnFrom(resume, cut(counting(0, 100), 30))
	var calls []string
	r.learnFrom(accrete.LearnOptions{Resume: true, OnRows: func(table *accrete.Table, p *accrete.Prediction) error {
		calls = append(calls, fmt.Sprint(table.Len(), p != nil))
		return nil
	}}, cut(counting(0, 130), 70))
	want(t, "calls", calls, []string{"70 false", "30 false", "30 true"})
	want(t, "labels", r.labels(), counting(0, 130).Column("y").Numbers)
}

func TestResumeKnowsRowsInAnotherSpelling(t *testing.T) {
	r := newRig(t, accrete.Spec{})
	r.learnFrom(resume, accrete.SourceOf(counting(0, 2)))
	want(t, "skipped", r.learnFrom(resume, accrete.SourceOf(parse("Y|note|x", "0||0.0", "1|NA|1.0"))).Skipped, 2)
}

func TestResumeRefusesAChangedInput(t *testing.T) {
	r, edited := newRig(t, accrete.Spec{}), counting(0, 200)
	r.learnFrom(resume, accrete.SourceOf(counting(0, 200)))
	edited.Column("y").Numbers[150]++
	_, err := r.LearnFrom(t.Context(), resume, accrete.SourceOf(edited))
	wantError(t, err, "first 200 rows have changed", "`resume`")
	_, err = r.LearnFrom(t.Context(), resume, accrete.SourceOf(counting(0, 100)))
	wantError(t, err, "ends after 100 rows")
	want(t, "another input", r.learnFrom(resume, accrete.SourceOf(counting(1, 201))).Rows, 200)
	want(t, "the same without Resume", r.learnFrom(accrete.LearnOptions{}, accrete.SourceOf(counting(0, 200))).Rows, 200)
}

func TestResumeDoesNotWaitOnANewPipe(t *testing.T) {
	r, pipe, stop := newRig(t, accrete.Spec{}), cut(counting(500, 600), 1), errors.New("stop")
	r.learnFrom(resume, accrete.SourceOf(counting(0, 100)))
	_, err := r.LearnFrom(t.Context(), accrete.LearnOptions{Resume: true, OnRows: func(*accrete.Table, *accrete.Prediction) error { return stop }}, pipe)
	unread := r.learnFrom(accrete.LearnOptions{}, pipe).Rows
	want(t, "error and rows unread", []any{err, unread}, []any{stop, int64(99)})
}

func TestLearnFromStopsBetweenTables(t *testing.T) {
	r := newRig(t, accrete.Spec{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	progress, err := r.LearnFrom(ctx, accrete.LearnOptions{OnRows: func(*accrete.Table, *accrete.Prediction) error {
		cancel()
		return nil
	}}, cut(counting(0, 100), 30))
	want(t, "result", []any{err, progress.Rows, len(r.got.learned)}, []any{context.Canceled, 30, 30})
}

func TestOnlyASourcesFirstTableNeedsTheTarget(t *testing.T) {
	r := newRig(t, accrete.Spec{})
	_, err := r.LearnFrom(t.Context(), accrete.LearnOptions{}, accrete.SourceOf(parse("x|y", "1|a"), parse("x", "2")), accrete.SourceOf(parse("x", "3")))
	wantError(t, err, `no column is named "y"`)
	want(t, "labels", r.labels(), []float64{0, nan})
}

func TestRunsMayOverlap(t *testing.T) {
	m := newModel(t, forgetterKind(), accrete.Spec{Goal: accrete.Regress})
	var runs sync.WaitGroup
	for run := range 4 {
		runs.Go(func() {
			if _, err := m.LearnFrom(t.Context(), resume, cut(counting(1000*run, 1000*run+500), 1)); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	want(t, "rows", m.Summary().Rows, 2000)
}
