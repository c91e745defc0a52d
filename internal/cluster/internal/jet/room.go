package jet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"example.com/accrete/internal/cluster/refusal"
)

// New data is refused once all but this share of a limit is used. The rest is for checkpoints,
// which let the logs be trimmed, and for the records that deleting needs.
const marginShare = 5

// measureEvery is long, since NATS visits every stream to report on an account.
const measureEvery = 8 * Tick

// recordBytes is more than an ordinary record takes.
const recordBytes = 16 << 10

// A storage is where NATS keeps its streams.
type storage interface {
	// heal undoes what a failed write has left, or says why it cannot yet.
	heal(context.Context) error
	limits(context.Context) ([]limit, error)

	// reserve sets some bytes aside, and release frees them. Either may be repeated.
	reserve(context.Context) error
	release(context.Context) error
}

// A limit is a bound on what can be stored, in bytes.
type limit struct {
	free   int64
	margin int64 // of free, that new data must leave
	floor  int64 // of free, that any write must leave

	state, remedy string
}

func newLimit(used, most int64, state, remedy string) limit {
	return limit{free: most - used, margin: most / marginShare, state: state, remedy: remedy}
}

// maxDiskLimit binds only new data, or a log that had reached it could never be trimmed.
func maxDiskLimit(most, used int64) []limit {
	if most == 0 {
		return nil
	}
	state := fmt.Sprintf("%s of the %s that --max-disk allows are used", Mebibytes(used), Mebibytes(most))
	l := newLimit(used, most, state, "raise it")
	l.floor = math.MinInt64
	return []limit{l}
}

// Mebibytes spells a size for messages.
func Mebibytes(n int64) string { return fmt.Sprintf("%.1f MiB", float64(n)/(1<<20)) }

func (l limit) full() error {
	return refusal.Full("the storage is full: %s; delete models or snapshots, or %s", l.state, l.remedy)
}

// A Room keeps writes within the storage's limits. It is safe for concurrent use.
type Room struct {
	storage   storage
	measuring sync.Mutex
	last      atomic.Pointer[measurement]
	changed   atomic.Bool // something has been deleted since
	stalled   atomic.Bool // the reserve is to be released
	starved   atomic.Bool // not even a record fits
}

type measurement struct {
	at     time.Time
	limits []limit
	full   error        // why no new data is taken
	spent  atomic.Int64 // by this node since
}

func newRoom(s storage) *Room {
	r := &Room{storage: s}
	r.last.Store(new(measurement))
	return r
}

// Full returns the reason why no new data is taken, if there is one.
func (r *Room) Full() error { return r.last.Load().full }

// Check is full, by a new measurement.
func (r *Room) Check(ctx context.Context) error { return r.measure(ctx).full }

// IsStarved reports whether not even a record fits.
func (r *Room) IsStarved() bool { return r.starved.Load() }

// Watch is called every tick.
func (r *Room) Watch(ctx context.Context) error {
	if r.stalled.Swap(false) {
		r.Release(ctx)
	}
	_, isLone := r.storage.(*embedded)
	if isLone && r.starved.Load() && r.Fit(ctx, recordBytes) == nil { // other nodes find out by their leases
		r.starved.Store(false)
	}
	if last := r.last.Load(); isLone || time.Since(last.at) >= measureEvery || last.full != nil && r.changed.Load() {
		r.measure(ctx)
	}
	return r.Full()
}

// Release is tried again by watch, since a NATS cluster that fills up also changes its leader.
func (r *Room) Release(ctx context.Context) {
	if r.storage.release(ctx) != nil {
		r.stalled.Store(true)
	}
}

// measure keeps what it knew if NATS does not answer.
func (r *Room) measure(ctx context.Context) *measurement {
	asked := time.Now()
	r.measuring.Lock()
	defer r.measuring.Unlock()
	last := r.last.Load()
	if last.at.After(asked) {
		return last
	}
	r.changed.Store(false)
	m := &measurement{at: time.Now(), full: r.storage.heal(ctx)}
	var err error
	m.limits, err = r.storage.limits(ctx)
	for _, l := range m.limits {
		if m.full == nil && l.free <= l.margin {
			m.full = l.full()
		}
	}
	if err == nil && m.full == nil {
		err = r.storage.reserve(ctx)
	}
	if IsFull(err) {
		m.full = errNATSFull
	} else if err != nil && m.full == nil && (m.limits == nil || errors.Is(last.full, errNATSFull)) {
		m.limits, m.full = last.limits, last.full
	}
	r.last.Store(m)
	return m
}

// spend counts a write unless some limit refuses it. It measures anew before it believes that.
func (r *Room) spend(ctx context.Context, size int, refuses func(l limit, free int64) error) (err error) {
	check := func(m *measurement) error {
		for _, l := range m.limits {
			if err := refuses(l, l.free-m.spent.Load()); err != nil {
				return err
			}
		}
		m.spent.Add(int64(size))
		return nil
	}
	if check(r.last.Load()) == nil {
		return nil
	}
	return check(r.measure(ctx))
}

// Admit refuses new data for which there is no room. The last that it admits may take half of the margin.
func (r *Room) Admit(ctx context.Context, size int) error {
	if err := r.Full(); err != nil {
		return err
	}
	return r.spend(ctx, size, func(l limit, free int64) error {
		switch {
		case free <= l.margin:
			return l.full()
		case free-int64(size) < l.margin/2:
			return refusal.Full("there is no room for another %s: %s; send less at once, or %s",
				Mebibytes(int64(size)), l.state, l.remedy)
		}
		return nil
	})
}

// Fit refuses any write that would fail.
func (r *Room) Fit(ctx context.Context, size int) error {
	return r.spend(ctx, size, func(l limit, free int64) error {
		if free-int64(size) < l.floor {
			return l.full()
		}
		return nil
	})
}

// Explain turns NATS's word that it is full into a refusal, and frees the reserve so that leases
// and records can still be written. No new data is then taken until the reserve fits again.
func (r *Room) Explain(ctx context.Context, err error) error {
	if !IsFull(err) {
		return err
	}
	r.measuring.Lock()
	defer r.measuring.Unlock()
	r.last.Store(&measurement{at: time.Now(), full: cmp.Or(r.Full(), errNATSFull)})
	r.Release(ctx)
	return errNATSFull
}

// Insist makes a small write that must succeed if it can, at the cost of the reserve.
func (r *Room) Insist(ctx context.Context, size int, write func(context.Context) error) error {
	try := func() error {
		if err := r.Fit(ctx, size); err != nil {
			return err
		}
		return r.Explain(ctx, Call(ctx, write))
	}
	err := try()
	if errors.Is(err, refusal.ErrFull) {
		r.Release(ctx)
		err = try()
	}
	if err == nil || errors.Is(err, refusal.ErrFull) {
		r.starved.Store(err != nil)
	}
	return err
}
