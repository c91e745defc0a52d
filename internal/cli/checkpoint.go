package cli

import (
	"context"
	"errors"
	"time"

	"example.com/accrete"
)

// A checkpointer saves on a timer. It acts only between tables, on the goroutine
// that learns them, so the model is never saved ahead of its predictions.
type checkpointer struct {
	every time.Duration // 0 means never
	save  func() error

	due            time.Time
	learned, saved int64 // rows of this run
}

func newCheckpointer(every time.Duration, save func() error) *checkpointer {
	return &checkpointer{every: every, save: save, due: time.Now().Add(every)}
}

func (c *checkpointer) checkpoint() error {
	if err := c.save(); err != nil {
		return err
	}
	// Counting from the end of a save leaves time to learn, however slow the disk.
	c.saved, c.due = c.learned, time.Now().Add(c.every)
	return nil
}

// watch returns source, made to save when that is due, even in a wait for rows.
func (c *checkpointer) watch(source accrete.Source) accrete.Source {
	if c.every == 0 {
		return source
	}
	return watchedSource{source, c}
}

type watchedSource struct {
	source accrete.Source
	*checkpointer
}

func (w watchedSource) Next(ctx context.Context) (*accrete.Table, error) {
	if w.saved < w.learned {
		untilDue, cancel := context.WithDeadline(ctx, w.due)
		defer cancel()
		if t, err := w.source.Next(untilDue); !errors.Is(err, context.DeadlineExceeded) {
			return t, err
		}
		if err := w.checkpoint(); err != nil {
			return nil, err
		}
	}
	return w.source.Next(ctx)
}
