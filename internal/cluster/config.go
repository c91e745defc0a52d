package cluster

import (
	"cmp"
	"log/slog"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/internal/jet"
)

// A Config says how a node runs. A zero number or duration takes its default.
type Config struct {
	Kinds []accrete.Kind
	Log   *slog.Logger

	// URL lists the NATS servers, with commas between. If it is empty, the node runs
	// a server of its own, which stores in Folder and opens no port. Otherwise Folder
	// has only caches, and is by default the system's for temporary files.
	URL    string
	Folder string

	// These files are for connecting to URL.
	Credentials, RootCA, Certificate, Key string

	Name     string // for people; the default is the host's
	Replicas int    // of what the node creates; the default is 3 on a NATS cluster, else 1

	Lease           time.Duration // fixed by the first node to start
	CheckpointEvery time.Duration
	MergeEvery      time.Duration
	SnapshotEvery   time.Duration

	// A model is unloaded when it has not been used for IdleAfter, or sooner if more than
	// MaxIdle are not in use.
	IdleAfter time.Duration
	MaxIdle   int

	MaxModels  int
	MaxMemory  int64 // the largest budget that a model may have
	MaxBacklog int64 // bytes in a model's log, past which rows are refused for now
	MaxDisk    int64 // bytes in NATS, near which new data is refused; the default is what NATS or the disk allows
}

// Input past these limits is refused. docs/serve.md lists them.
const (
	MaxCells     = 1 << 23 // in one request
	MaxShards    = 64
	MaxSites     = 1000
	MaxNameBytes = 128 // of a model or a site
)

// WithDefaults returns the configuration that a node runs with.
func (c Config) WithDefaults() Config {
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	c.Lease = cmp.Or(c.Lease, 8*time.Second)
	c.CheckpointEvery = cmp.Or(c.CheckpointEvery, 30*time.Second)
	c.MergeEvery = cmp.Or(c.MergeEvery, 30*time.Second)
	c.SnapshotEvery = cmp.Or(c.SnapshotEvery, time.Hour)
	c.MaxModels = cmp.Or(c.MaxModels, 10_000)
	c.IdleAfter = cmp.Or(c.IdleAfter, 10*time.Minute)
	c.MaxIdle = cmp.Or(c.MaxIdle, 100)
	c.MaxMemory = cmp.Or(c.MaxMemory, 1<<30)
	c.MaxBacklog = cmp.Or(c.MaxBacklog, 1<<30)
	return c
}

func (c *Config) server() jet.Server {
	return jet.Server{
		URL: c.URL, Folder: c.Folder, Credentials: c.Credentials, RootCA: c.RootCA, Certificate: c.Certificate, Key: c.Key,
		Replicas: c.Replicas, MaxDisk: c.MaxDisk, Log: c.Log,
	}
}
