// Package drain reads a source to its end.
package drain

import (
	"context"
	"errors"
	"io"
)

// A Source yields values until it returns io.EOF.
type Source[T any] interface {
	Next(ctx context.Context) (T, error)
}

// Each calls use on every value of source. It stops at an error, or between values
// when ctx is done.
func Each[T any](ctx context.Context, source Source[T], use func(T) error) error {
	for ctx.Err() == nil {
		value, err := source.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(value)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
