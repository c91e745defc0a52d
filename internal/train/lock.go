package train

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// mostRows is how many rows are learned before readers get a turn. While they are
	// asking for one, it is a single row.
	mostRows = 256

	// pause is how long learning then stands back, if several came at once.
	pause = 100 * time.Microsecond

	// lull is how long after a quick prediction another is expected.
	lull = 250 * time.Millisecond
)

// A Lock guards a model's state, and lets urgent readers in between the rows of a table.
type Lock struct {
	sync.RWMutex
	readers atomic.Int64 // urgent ones since the last rows
	rows    int          // learned in the last turn

	// A writer waits here for the slow readers. Were it to wait at the other lock, so
	// would every reader who came after it.
	slow sync.RWMutex

	hurried atomic.Int64 // when a quick prediction last came, in nanoseconds since 1970
}

// NoteQuick says that somebody waits for a prediction of a few rows.
func (l *Lock) NoteQuick() { l.hurried.Store(time.Now().UnixNano()) }

// HadQuick reports whether anybody has since shortly before a time, and so is likely to again.
func (l *Lock) HadQuick(since time.Time) bool { return l.hurried.Load() > since.Add(-lull).UnixNano() }

// Lock is for writing.
func (l *Lock) Lock() {
	l.slow.Lock()
	l.RWMutex.Lock()
}

// Unlock undoes Lock.
func (l *Lock) Unlock() {
	l.RWMutex.Unlock()
	l.slow.Unlock()
}

// RLockSlow is RLockSoon for those who will keep the lock for long.
func (l *Lock) RLockSlow() {
	l.readers.Add(1)
	l.slow.RLock()
	l.RLock()
}

// RUnlockSlow undoes RLockSlow.
func (l *Lock) RUnlockSlow() {
	l.RUnlock()
	l.slow.RUnlock()
}

// RLockSoon is RLock for those who should not wait long behind learning.
func (l *Lock) RLockSoon() {
	l.readers.Add(1)
	l.RLock()
}

// begin starts a table. Those who came before it are not queueing.
func (l *Lock) begin() { l.readers.Store(min(1, l.readers.Load())) }

// nextRows returns how many rows to learn in the next turn.
func (l *Lock) nextRows() int {
	l.rows = min(2*l.rows+1, mostRows)
	readers := l.readers.Swap(0)
	if readers > 0 {
		l.rows = 1
	}
	if readers > 1 { // they are queueing, so let the next ones by too
		time.Sleep(pause)
	}
	return l.rows
}
