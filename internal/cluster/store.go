package cluster

import (
	"context"
	"encoding/json"

	"example.com/accrete/internal/cluster/internal/jet"
)

// dataFormat is the version of all that is kept in NATS, apart from model files. A
// release must raise it before it writes anything that an earlier one would misread
// or drop. From that record on, an earlier one's copy stands still, so it writes none.
const dataFormat = 2

// A store is this node's copy of the records that all nodes share.
type store struct {
	*jet.Records

	models      jet.Table[definition]       // by the token of the name
	shards      jet.Table[shardRecord]      // by shardKey
	merges      jet.Table[mergeRecord]      // by the model's id, as are the rest
	sites       jet.Table[[]siteRecord]     // in order of name
	snapshots   jet.Table[[]snapshotRecord] // oldest first
	erasures    jet.Table[erasure]
	attachments jet.Table[Attachment]
	alerts      jet.Table[json.RawMessage] // by keys of the alert package
}

func openStore(ctx context.Context, l *jet.Link) (s *store, err error) {
	s = new(store)
	if s.Records, err = jet.OpenRecords(ctx, l, dataFormat); err != nil {
		return nil, err
	}
	s.models.Open(s.Records, "model")
	s.shards.Open(s.Records, "shard")
	s.merges.Open(s.Records, "merge")
	s.sites.Open(s.Records, "sites")
	s.snapshots.Open(s.Records, "snapshots")
	s.erasures.Open(s.Records, "erasure")
	s.alerts.Open(s.Records, "alerts")
	s.attachments.Open(s.Records, "kafka")
	return s, s.Stamp(ctx)
}
