package jet

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"

	"example.com/accrete/internal/cluster/internal/disk"
	"example.com/accrete/internal/cluster/refusal"
)

// leastFree is what a write must leave of the disk, as NATS also writes indexes and deletions.
const leastFree = 256 << 10

// An embedded is a NATS server inside the process, with its folder to itself.
type embedded struct {
	folder  string
	maxDisk int64
	log     *slog.Logger
	lock    *flock.Flock

	server  atomic.Pointer[server.Server]
	failure atomic.Pointer[string] // of a write, after which NATS takes no more on that stream
}

func startEmbedded(config Server) (*embedded, error) {
	folder := config.Folder
	e := &embedded{folder: folder, maxDisk: config.MaxDisk, log: config.Log}
	e.lock = flock.New(filepath.Join(folder, "lock"))
	err := os.MkdirAll(folder, 0o700)
	taken := false
	if err == nil {
		taken, err = e.lock.TryLock()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot keep data in %s (%w); give --data a folder that is writable", folder, err)
	}
	if !taken {
		return nil, fmt.Errorf("another server is using %s; stop it, or give --data another folder", folder)
	}
	if err := e.start(); err != nil {
		e.stop()
		return nil, err
	}
	return e, nil
}

// start gives NATS no cap of its own, as at that it would refuse even what frees room.
func (e *embedded) start() error {
	e.makeRoom()
	s, err := server.NewServer(&server.Options{
		ServerName: "accrete", DontListen: true, NoSigs: true, JetStream: true, StoreDir: e.folder, SyncAlways: true,
		JetStreamMaxStore: math.MaxInt64,
	})
	if err != nil {
		return err
	}
	s.SetLogger(natsLog{e.log.With("from", "nats"), &e.failure}, false, false)
	s.Start()
	e.server.Store(s)
	if !s.ReadyForConnections(time.Minute) || !s.JetStreamEnabled() {
		return fmt.Errorf("cannot open the data in %s; see the errors above, and check that the disk has room", e.folder)
	}
	return nil
}

// InProcessConn lets the client reconnect to a server that has been restarted.
func (e *embedded) InProcessConn() (net.Conn, error) { return e.server.Load().InProcessConn() }

// makeRoom gives up the reserve if the disk is full, and reports whether NATS can then write.
func (e *embedded) makeRoom() bool {
	hasRoom := func() bool {
		space, err := disk.Measure(e.folder)
		return err != nil || space.Free >= leastFree
	}
	return hasRoom() || os.Remove(e.reserveFile()) == nil && hasRoom()
}

// heal restarts a server that has failed to write, once the disk has room, and else returns the fault.
func (e *embedded) heal(context.Context) error {
	if !e.server.Load().JetStreamEnabled() {
		e.failure.CompareAndSwap(nil, new("JetStream has stopped"))
	}
	failure := e.failure.Load()
	if failure == nil {
		return nil
	}
	if e.makeRoom() {
		e.log.Warn("restarting the storage after a failed write")
		e.shutDown()
		if e.failure.Store(nil); e.start() == nil {
			return nil
		}
		e.failure.Store(failure)
	}
	return refusal.Full("the data folder cannot be written (%s); make room on its disk", *failure)
}

func (e *embedded) limits(context.Context) ([]limit, error) {
	stats, err := e.server.Load().Varz(nil) // unlike the other reports, it visits no stream
	if err != nil || stats.JetStream.Stats == nil {
		return nil, err
	}
	used := int64(stats.JetStream.Stats.Store)
	limits := maxDiskLimit(e.maxDisk, used)
	if space, err := disk.Measure(e.folder); err == nil { // or else a full disk shows by a failed write
		l := newLimit(used, used+space.Free, fmt.Sprintf("the disk has only %s free", Mebibytes(space.Free)),
			"make room on it")
		// Other files may have left little, and NATS frees its own a block at a time.
		l.margin, l.floor = max(l.margin, min(4*blockBytes, space.Total/8)+leastFree), leastFree
		limits = append(limits, l)
	}
	return limits, nil
}

func (e *embedded) reserveFile() string { return filepath.Join(e.folder, "reserve") }

// reserve keeps a file of a block's size, or less on a small disk.
func (e *embedded) reserve(context.Context) error {
	space, err := disk.Measure(e.folder)
	if _, absent := os.Stat(e.reserveFile()); err != nil || absent == nil {
		return nil
	}
	if err := os.WriteFile(e.reserveFile(), Random(min(blockBytes, int(space.Total/32))), 0o600); err != nil {
		return errors.Join(err, os.Remove(e.reserveFile()))
	}
	return nil
}

func (e *embedded) release(context.Context) error { return os.RemoveAll(e.reserveFile()) }

func (e *embedded) shutDown() {
	if s := e.server.Load(); s != nil {
		s.Shutdown()
		s.WaitForShutdown()
	}
}

func (e *embedded) stop() {
	e.shutDown()
	_ = e.lock.Unlock() // the system releases it anyway
}

// natsLog passes on what the server has to complain of. It also notes a failed write, which
// the server otherwise tells only by a visit to every stream.
type natsLog struct {
	*slog.Logger
	failure *atomic.Pointer[string]
}

func (natsLog) Noticef(string, ...any)              {}
func (natsLog) Debugf(string, ...any)               {}
func (natsLog) Tracef(string, ...any)               {}
func (l natsLog) Warnf(format string, args ...any)  { l.Warn(fmt.Sprintf(format, args...)) }
func (l natsLog) Fatalf(format string, args ...any) { l.Errorf(format, args...) }

func (l natsLog) Errorf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if _, cause, failed := strings.Cut(message, "write error: "); failed {
		l.failure.CompareAndSwap(nil, &cause)
	}
	l.Error(message)
}
