package jet

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cluster/refusal"
)

// The reserve is a stream of padding. NATS passes its cap by a message or so before it refuses
// any, and the reserve outweighs that. More is written than is kept, to show that there is room to spare.
const (
	reserveStream, reserveSubject = "accrete-reserve", "accrete.reserve"
	reserveKept, reserveWritten   = 3, 5 // parts
)

var errNATSFull = refusal.Full("the storage is full: NATS has reached its max_file_store or the account's limit; " +
	"delete models or snapshots, or raise that")

// IsFull reports whether NATS has refused something for want of storage.
func IsFull(err error) bool {
	return HasCode(err, codeServerFull, codeAccountFull, codeCannotReserve) ||
		HasCode(err, codeNoPeers) && strings.Contains(err.Error(), "insufficient storage")
}

// An account is the storage of NATS servers in other processes. They tell an account's
// limits, but not their own, which show only when they refuse a write.
type account struct {
	link    *Link
	maxDisk int64
}

func (account) heal(context.Context) error { return nil }

func (a account) limits(ctx context.Context) (limits []limit, err error) {
	ctx, cancel := context.WithTimeout(ctx, CallTimeout)
	defer cancel()
	info, err := a.link.JS.AccountInfo(ctx)
	if err != nil {
		return nil, err
	}
	state, err := a.link.JS.Stream(ctx, stateStream)
	replicas := a.link.replicas
	if err == nil {
		replicas = state.CachedInfo().Config.Replicas
	}
	// All is counted for one copy. NATS counts every copy, except in the limit of a tier.
	used, most := int64(info.Store)/int64(replicas), info.Limits.MaxStore/int64(replicas)
	if tier, ok := info.Tiers["R"+strconv.Itoa(replicas)]; ok {
		used, most = int64(tier.Store)/int64(replicas), tier.Limits.MaxStore
	}
	limits = maxDiskLimit(a.maxDisk, used)
	if most > 0 {
		l := newLimit(used, most, fmt.Sprintf("%s of the %s that the NATS account allows are used",
			Mebibytes(used), Mebibytes(most)), "raise its max_file")
		l.floor = recordBytes // so that leases stop when records do, and all nodes know of it
		limits = append(limits, l)
	}
	return limits, nil
}

func (a account) reserve(ctx context.Context) error {
	l := a.link
	ctx, cancel := TransferContext(ctx, 0)
	defer cancel()
	stream, err := l.JS.Stream(ctx, reserveStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		// Given its size, a NATS cluster refuses the stream rather than be filled by it.
		size := int64((reserveWritten + 1) * l.PartSize())
		stream, err = l.createStream(ctx,
			jetstream.StreamConfig{Name: reserveStream, Subjects: []string{reserveSubject}, MaxBytes: size})
	}
	if err != nil || stream.CachedInfo().State.FirstSeq > 1 {
		return err
	}
	for i := 0; i < reserveWritten && err == nil; i++ {
		_, err = l.JS.PublishMsg(ctx, &nats.Msg{Subject: reserveSubject, Data: Random(l.PartSize())})
	}
	if IsFull(err) {
		l.Room.Release(ctx)
	}
	if err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeKeep(reserveKept))
}

// release deletes the whole stream, as a full NATS cluster can do that but cannot purge.
func (a account) release(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), Tick) // a request may be waiting
	defer cancel()
	if err := a.link.JS.DeleteStream(ctx, reserveStream); !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	return nil
}
