package cluster

import (
	"cmp"
	"log/slog"
	"time"

	"example.com/accrete"
)

// A Config says how a node runs. A zero number or duration takes its default.
type Config struct {
	Kinds []accrete.Kind
	Log   *slog.Logger

	// URL lists the NATS servers, with commas between. If it is empty, the node runs
	// a server of its own, which stores in Folder and opens no port.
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

	MaxModels  int
	MaxMemory  int64 // the largest budget that a model may have
	MaxBacklog int64 // bytes in a model's log, past which rows are refused for now
}

// The defaults of a [Config].
const (
	DefaultLease           = 8 * time.Second
	DefaultCheckpointEvery = 30 * time.Second
	DefaultMergeEvery      = 30 * time.Second
	DefaultSnapshotEvery   = time.Hour
	DefaultMaxModels       = 100
	DefaultMaxMemory       = 1 << 30
	DefaultMaxBacklog      = 1 << 30
)

// Input past these limits is refused. docs/serve.md lists them.
const (
	MaxCells     = 1 << 23 // in one request
	MaxShards    = 64
	MaxSites     = 1000
	MaxNameBytes = 128 // of a model or a site
	MaxIDBytes   = 256 // of a prediction's id
)

const (
	// A call to NATS, and the storing or fetching of a model, may take this long.
	callTimeout     = 3 * time.Second
	transferTimeout = 2 * time.Minute

	tick = 500 * time.Millisecond // between a node's looks at the shared state
)

func (c Config) withDefaults() Config {
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	c.Lease = cmp.Or(c.Lease, DefaultLease)
	c.CheckpointEvery = cmp.Or(c.CheckpointEvery, DefaultCheckpointEvery)
	c.MergeEvery = cmp.Or(c.MergeEvery, DefaultMergeEvery)
	c.SnapshotEvery = cmp.Or(c.SnapshotEvery, DefaultSnapshotEvery)
	c.MaxModels = cmp.Or(c.MaxModels, DefaultMaxModels)
	c.MaxMemory = cmp.Or(c.MaxMemory, DefaultMaxMemory)
	c.MaxBacklog = cmp.Or(c.MaxBacklog, DefaultMaxBacklog)
	return c
}
