package jet

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cluster/refusal"
)

const (
	// CallTimeout is how long a call to NATS may take.
	CallTimeout = 3 * time.Second

	// TransferTimeout is how long the storing or fetching of a file may take.
	TransferTimeout = 2 * time.Minute

	// Tick is the time between a node's looks at the shared state.
	Tick = 500 * time.Millisecond
)

// The errors of JetStream's API that the client library does not name.
const (
	codeAccountFull     jetstream.ErrorCode = 10002
	codeNoPeers         jetstream.ErrorCode = 10005
	codeServerFull      jetstream.ErrorCode = 10023
	codeTooManyStreams  jetstream.ErrorCode = 10027
	codeCannotReserve   jetstream.ErrorCode = 10047
	codeNotClustered    jetstream.ErrorCode = 10074
	CodeBatchIncomplete jetstream.ErrorCode = 10176
	CodeBatchTooLarge   jetstream.ErrorCode = 10199
)

// HasCode reports whether JetStream's API gave one of these errors.
func HasCode(err error, codes ...jetstream.ErrorCode) bool {
	e, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, e.ErrorCode)
}

// Retry calls try until it succeeds or refuses, or ctx is done. It bridges the
// seconds that NATS takes to choose a new leader.
func Retry(ctx context.Context, try func() error) error {
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, Tick/2) {
		if err := try(); err == nil || refusal.Is(err) || !Sleep(ctx, pause) {
			return err
		}
	}
}

// RetryCall is retry for a single call to NATS, which gets a timeout of its own.
func RetryCall(ctx context.Context, try func(context.Context) error) error {
	return Retry(ctx, func() error { return Call(ctx, try) })
}

// Call gives try the time of one call to NATS.
func Call(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	return try(ctx)
}

// Sleep reports whether the time passed before ctx was done.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return ctx.Err() == nil
	}
}
