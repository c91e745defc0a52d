package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"example.com/accrete"
	"example.com/accrete/gp"
)

// grace is how long the table in hand may take after a signal.
const grace = 500 * time.Millisecond

var errAbandoned = errors.New("the table in hand was abandoned")

// A fallback is the state of learning after the last whole table.
type fallback struct {
	mu        sync.Mutex // held by the callbacks of learning
	abandoned bool

	model    bytes.Buffer
	progress accrete.Progress
}

// learnPromptly is LearnFrom, but does not wait out a slow table once ctx is done: it goes back to
// the model as it was before that table. That is for the gp, which is slow to learn and quick to
// copy, and for files, whose rows can be read again.
func (t *training) learnPromptly(ctx context.Context, opts accrete.LearnOptions) (accrete.Progress, error) {
	model, sources := t.model, t.sources()
	if model.Kind().Name != gp.Kind().Name || t.readsStream() {
		return model.LearnFrom(ctx, opts, sources...)
	}
	f := new(fallback)
	if onRows := opts.OnRows; onRows != nil {
		opts.OnRows = func(rows *accrete.Table, p *accrete.Prediction) error {
			return f.unlessAbandoned(func() error { return onRows(rows, p) })
		}
	}
	onProgress := opts.OnProgress
	opts.OnProgress = func(p accrete.Progress) error {
		return f.unlessAbandoned(func() error { return cmp.Or(onProgress(p), f.keep(model, p)) })
	}
	var progress accrete.Progress
	done := make(chan error, 1)
	go func() {
		var err error
		progress, err = model.LearnFrom(ctx, opts, sources...)
		done <- err
	}()
	late, expire := context.WithCancel(context.Background())
	defer expire()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, expire) })()
	select {
	case err := <-done:
		return progress, err
	case <-late.Done():
		err := f.unlessAbandoned(func() error { return f.restore(t) })
		return f.progress, cmp.Or(err, ctx.Err())
	}
}

func (f *fallback) unlessAbandoned(work func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.abandoned {
		return errAbandoned
	}
	return work()
}

func (f *fallback) keep(model *accrete.Model, p accrete.Progress) error {
	f.progress = p
	f.progress.Reordered = slices.Clone(p.Reordered)
	if p.Rows == 0 {
		return nil
	}
	f.model.Reset()
	return model.Encode(&f.model)
}

// restore gives t the copy, and leaves the model that is still learning to itself.
func (f *fallback) restore(t *training) error {
	if f.abandoned = true; f.progress.Rows == 0 {
		return nil
	}
	model, err := accrete.Decode(bytes.NewReader(f.model.Bytes()), int64(f.model.Len()), gp.Kind())
	if err == nil {
		t.model = model
	}
	return err
}
