package cluster

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

// folders are where a node caches ledgers. A lone node's outlast it, so that it restarts quickly.
// Those of a node in a cluster do not, as they might keep rows that were forgotten meanwhile.
type folders struct {
	parent    string
	temporary bool

	mu    sync.Mutex
	root  string       // empty until it is needed
	lock  *flock.Flock // shows that a temporary root's node lives
	known map[journalID]bool
}

const temporaryFolders = "accrete-ledgers-*"

func newFolders(config *Config) *folders {
	f := &folders{parent: cmp.Or(config.Folder, os.TempDir()), temporary: config.URL != "", known: map[journalID]bool{}}
	if f.temporary {
		f.removeAbandoned()
		return f
	}
	f.root = filepath.Join(f.parent, "ledgers")
	entries, _ := os.ReadDir(f.root) // there may be none
	for _, entry := range entries {
		if id, ok := parseJournalID(entry.Name()); ok {
			f.known[id] = true
		}
	}
	return f
}

func (f *folders) removeAbandoned() {
	locks, _ := filepath.Glob(filepath.Join(f.parent, temporaryFolders, "lock")) // the pattern is sound
	for _, path := range locks {
		lock := flock.New(path)
		if free, _ := lock.TryLock(); free { // or it is another user's
			_ = lock.Unlock()
			_ = os.RemoveAll(filepath.Dir(path))
		}
	}
}

// add returns the folder for a journal.
func (f *folders) add(id journalID) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.root == "" {
		if err := f.makeRoot(); err != nil {
			return "", fmt.Errorf("cannot keep remembered predictions in %s (%w); give --data a folder that is writable",
				f.parent, err)
		}
	}
	f.known[id] = true
	return filepath.Join(f.root, id.String()), nil
}

func (f *folders) makeRoot() error {
	if err := os.MkdirAll(f.parent, 0o700); err != nil {
		return err
	}
	root, err := os.MkdirTemp(f.parent, temporaryFolders)
	if err != nil {
		return err
	}
	f.lock = flock.New(filepath.Join(root, "lock"))
	if err := f.lock.Lock(); err != nil {
		return err
	}
	f.root = root
	return nil
}

// sweep removes the folders that are not wanted. One that resists is tried again next time.
func (f *folders) sweep(isWanted func(journalID) bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for id := range f.known {
		if !isWanted(id) && os.RemoveAll(filepath.Join(f.root, id.String())) == nil {
			delete(f.known, id)
		}
	}
}

func (f *folders) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.lock != nil {
		_ = f.lock.Unlock()
		_ = os.RemoveAll(f.root) // or the next node will
	}
}
