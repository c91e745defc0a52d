// Package refusal has the errors with which a cluster turns a request down, having changed
// nothing. Any other error is the cluster's fault, and may pass.
package refusal

import (
	"errors"
	"fmt"
)

// The kinds of refusal.
var (
	ErrMalformed = errors.New("the request cannot be read")
	ErrUnfit     = errors.New("the model cannot take the request")
	ErrNotFound  = errors.New("there is no such thing")
	ErrConflict  = errors.New("the request conflicts with what exists")
	ErrBusy      = errors.New("too much work is waiting")
	ErrFull      = errors.New("the storage is full")
	ErrTooLarge  = errors.New("the request is larger than NATS allows")
)

type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

// As returns a refusal of some kind, with a message of its own.
func As(kind error, message string) error { return refusal{kind, message} }

// Malformed returns an [ErrMalformed].
func Malformed(format string, args ...any) error {
	return As(ErrMalformed, fmt.Sprintf(format, args...))
}

// Unfit returns an [ErrUnfit].
func Unfit(format string, args ...any) error { return As(ErrUnfit, fmt.Sprintf(format, args...)) }

// NotFound returns an [ErrNotFound].
func NotFound(format string, args ...any) error { return As(ErrNotFound, fmt.Sprintf(format, args...)) }

// Conflict returns an [ErrConflict].
func Conflict(format string, args ...any) error { return As(ErrConflict, fmt.Sprintf(format, args...)) }

// Busy returns an [ErrBusy].
func Busy(format string, args ...any) error { return As(ErrBusy, fmt.Sprintf(format, args...)) }

// Full returns an [ErrFull].
func Full(format string, args ...any) error { return As(ErrFull, fmt.Sprintf(format, args...)) }

// TooLarge returns an [ErrTooLarge].
func TooLarge(format string, args ...any) error { return As(ErrTooLarge, fmt.Sprintf(format, args...)) }

// Of returns an [ErrUnfit] that says what err does.
func Of(err error) error { return As(ErrUnfit, err.Error()) }

// Is reports whether err is a refusal of any kind.
func Is(err error) bool {
	_, is := errors.AsType[refusal](err)
	return is
}
