package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// The ways in which a request is refused, having changed nothing. Any other error
// is the cluster's fault, and may pass.
var (
	ErrMalformed = errors.New("the request cannot be read")
	ErrRefused   = errors.New("the model cannot take the request")
	ErrNotFound  = errors.New("there is no such thing")
	ErrConflict  = errors.New("the request conflicts with what exists")
	ErrBusy      = errors.New("too much work is waiting")
	ErrFull      = errors.New("the storage is full")
	ErrTooLarge  = errors.New("the request is larger than NATS allows")
)

// A refusal is one of the errors above that speaks for itself.
type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

func refuse(kind error, format string, args ...any) error {
	return refusal{kind, fmt.Sprintf(format, args...)}
}

// Refuse returns an [ErrRefused] that says what err does.
func Refuse(err error) error { return refusal{ErrRefused, err.Error()} }

func isRefusal(err error) bool {
	_, is := errors.AsType[refusal](err)
	return is
}

// The errors of JetStream's API that the client library does not name.
const (
	codeAccountFull     jetstream.ErrorCode = 10002
	codeNoPeers         jetstream.ErrorCode = 10005
	codeServerFull      jetstream.ErrorCode = 10023
	codeTooManyStreams  jetstream.ErrorCode = 10027
	codeCannotReserve   jetstream.ErrorCode = 10047
	codeNotClustered    jetstream.ErrorCode = 10074
	codeBatchIncomplete jetstream.ErrorCode = 10176
	codeBatchTooLarge   jetstream.ErrorCode = 10199
)

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	e, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, e.ErrorCode)
}

// retry calls try until it succeeds or refuses, or ctx is done. It bridges the
// seconds that NATS takes to choose a new leader.
func retry(ctx context.Context, try func() error) error {
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, tick/2) {
		if err := try(); err == nil || isRefusal(err) || !sleep(ctx, pause) {
			return err
		}
	}
}

// retryCall is retry for a single call to NATS, which gets a timeout of its own.
func retryCall(ctx context.Context, try func(context.Context) error) error {
	return retry(ctx, func() error { return call(ctx, try) })
}

func call(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return try(ctx)
}

// sleep reports whether the time passed before ctx was done.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return ctx.Err() == nil
	}
}
