package cluster

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/refusal"
)

// A cappedNATS is a server whose configuration file has one size, which can be changed.
type cappedNATS struct {
	*server.Server
	t            *testing.T
	file, format string
}

const (
	serverCap  = "jetstream { store_dir: %q, max_file_store: %d }"
	accountCap = "jetstream { store_dir: %q }\nno_auth_user: u\n" +
		"accounts { A { users: [{user: u}], jetstream { max_file: %d } } }"
)

func startCapped(t *testing.T, format string, size int) *cappedNATS {
	s := &cappedNATS{t: t, file: filepath.Join(t.TempDir(), "nats.conf"), format: format}
	s.write(size)
	options, err := server.ProcessConfigFile(s.file)
	must(t, err)
	s.Server = runNATS(t, options)
	return s
}

func (s *cappedNATS) write(size int) {
	text := fmt.Sprintf("listen: \"127.0.0.1:-1\"\nmax_payload: 64KB\n"+s.format, filepath.Dir(s.file), size)
	must(s.t, os.WriteFile(s.file, []byte(text), 0o600))
}

func (s *cappedNATS) resize(size int) {
	s.write(size)
	must(s.t, s.Reload())
}

// fill sends rows of some 20 kB until they are refused, and returns how many were taken.
func (r *rig) fill(m *Model) (taken int64) {
	r.Helper()
	for range 1000 {
		_, _, err := m.Learn(r.Context(), &Rows{Data: fmt.Appendf(nil, "a,y\n%x,p\n", jet.Random(10<<10))})
		if err != nil {
			wantFull(r.T, err)
			return taken
		}
		taken++
	}
	r.Fatal("the storage never filled")
	return 0
}

func wantFull(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, refusal.ErrFull) {
		t.Fatalf("got %v; want a full storage", err)
	}
}

func TestFullStorageLosesNothingAndRecovers(t *testing.T) {
	t.Parallel()
	const size = 1 << 20
	for cause, configure := range map[string]func(*testing.T) Config{
		"--max-disk":     func(*testing.T) Config { return Config{MaxDisk: size} },
		"max_file_store": func(t *testing.T) Config { return Config{URL: startCapped(t, serverCap, size).ClientURL()} },
		"NATS account":   func(t *testing.T) Config { return Config{URL: startCapped(t, accountCap, size).ClientURL()} },
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			config := configure(t)
			config.CheckpointEvery = time.Hour
			r := open(t, config)
			r.learn(r.create("kept", plan(1)), 3)
			taken := r.fill(r.create("big", plan(1)))
			wantError(t, r.Health(), cause)
			_, _, err := r.Create(t.Context(), "another", plan(1))
			wantFull(t, err)
			r.halt()
			must(t, r.lease.GiveUp(t.Context()))
			r.crash()

			r = open(t, r.config)
			kept, big := r.model("kept"), r.model("big")
			want(t, "rows", []int64{r.report(kept).Rows, r.report(big).Rows}, []int64{3, taken})
			wantError(t, r.Health(), cause)
			must(t, big.Delete(t.Context()))
			must(t, r.Health())
			want(t, "rows after the deletion", r.learn(kept, 1), 4)
		})
	}
}

func TestARequestThatWouldFillTheStorageIsRefusedAlone(t *testing.T) {
	t.Parallel()
	r := open(t, Config{MaxDisk: 100 << 10})
	m := r.create("m", plan(1))
	_, _, err := m.Learn(t.Context(), wide(95<<10))
	wantError(t, err, "send less at once")
	must(t, r.Health())
	want(t, "rows", r.learn(m, 1), 1)
}

func TestACheckpointMakesRoom(t *testing.T) {
	t.Parallel()
	r := open(t, Config{MaxDisk: 1 << 20, CheckpointEvery: time.Hour})
	m := r.create("m", plan(1))
	r.publish(rowsSubjects+"m", `{"a": 1, "y": "p"}`+strings.Repeat(" ", 900<<10))
	waitFor(t, "a full storage", func() bool { return r.Health() != nil })
	must(t, m.parts().flush(t.Context()))
	waitFor(t, "room", func() bool { return r.Health() == nil })
	want(t, "rows", r.learn(m, 1), 2)
}

func TestNodesServeAndDeleteThoughNothingCanBeWritten(t *testing.T) {
	t.Parallel()
	nats := startCapped(t, accountCap, 1<<20)
	a := open(t, Config{URL: nats.ClientURL(), Lease: time.Second, CheckpointEvery: time.Hour})
	m := a.create("m", plan(1))
	a.learn(a.create("kept", plan(1)), 3)
	nats.resize(1)
	b := open(t, a.config)
	for _, r := range []*rig{a, b} {
		waitFor(t, "the lease to end", r.lease.IsAlone)
		served, err := r.model("kept").Serving(t.Context())
		must(t, err)
		want(t, "rows", served.Rows(), 3)
	}
	borrowed, err := b.localShard(shardKey(b.model("kept").def.ID, 0)).load(t.Context())
	must(t, err)
	want(t, "a borrower's checkpoint", borrowed.fenced(t.Context(), func(*shardRecord) {}), errFenced)
	must(t, m.Delete(t.Context()))
	waitFor(t, "the model to go", func() bool { return len(a.Models()) == 1 && len(b.Models()) == 1 })

	a.crash()
	nats.resize(1 << 20)
	kept := b.model("kept")
	waitFor(t, "a new owner", func() bool {
		return b.link.Room.Check(t.Context()) == nil && b.store.shards.Get(shardKey(kept.def.ID, 0)).Owner == b.id
	})
	want(t, "rows once there is room", b.learn(kept, 1), 4)
}

func TestAFailedWriteIsHealedWithoutARestart(t *testing.T) {
	t.Parallel()
	r := open(t, Config{CheckpointEvery: time.Hour})
	r.create("m", plan(1))
	r.close() // so that NATS has no file open
	var block atomic.Value
	var restarted atomic.Bool
	r.config.Log = slog.New(slog.NewTextHandler(lineReader(func(line string) {
		if strings.Contains(line, "write error") {
			_ = os.Remove(block.Load().(string)) // there is room again
		}
		restarted.CompareAndSwap(false, strings.Contains(line, "restarting the storage"))
	}), nil))
	r = open(t, r.config)
	m := r.model("m")
	// A folder in the place of the log's first file fails the write, as a full disk would.
	first := filepath.Join(r.config.Folder, "jetstream", "$G", "streams", r.logOf(&m.def).name(), "msgs", "1.blk")
	block.Store(first)
	must(t, errors.Join(os.RemoveAll(first), os.Mkdir(first, 0o700)))
	must(t, r.link.Conn.Publish(rowsSubjects+"m", []byte(`{"a": 1, "y": "p"}`)))
	waitFor(t, "a new server", restarted.Load)
	waitFor(t, "it to answer", func() bool {
		return r.link.Room.Check(t.Context()) == nil && r.store.Sync(t.Context()) == nil
	})
	want(t, "rows", r.learn(m, 2), 2)
}

type lineReader func(line string)

func (read lineReader) Write(line []byte) (int, error) {
	read(string(line))
	return len(line), nil
}
