package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/accrete/internal/cluster/internal/jet"
)

// Data that no record names is swept away once it is this old, which is longer than
// any transfer may take.
const sweepEvery = 5 * jet.TransferTimeout

// sweep removes what crashes have left behind: the logs and records of deleted
// models, and files that never got into a record or were never discarded.
func (n *Node) sweep(ctx context.Context, age time.Duration) error {
	if live := n.lease.LiveNodes(); len(live) > 0 && live[0] != n.id {
		return nil // one node is enough
	}
	ctx, cancel := context.WithTimeout(ctx, jet.TransferTimeout)
	defer cancel()
	before := time.Now().Add(-age)
	if err := n.store.Sync(ctx); err != nil {
		return err
	}
	// Records are listed before models, as a model is always older than its records.
	owners := n.filesByModel()
	models := map[string]bool{}
	for _, def := range n.store.models.All() {
		models[def.ID], models[def.Log] = true, true
	}
	used := map[string]bool{}
	var err error
	for model, files := range owners {
		if !models[model] {
			err = errors.Join(err, n.deleteRecords(ctx, model))
		}
		for _, file := range files {
			used[file] = true
		}
	}
	isGone := func(file string) bool { return n.store.Sync(ctx) == nil && !slices.Contains(n.namedFiles(), file) }
	return errors.Join(err, n.sweepLogs(ctx, models, before), n.files.Sweep(ctx, used, before, isGone))
}

// filesByModel returns the files that records name, by the id of their model.
func (n *Node) filesByModel() map[string][]string {
	files := map[string][]string{}
	for key, shard := range n.store.shards.All() {
		model, _, _ := strings.Cut(key, ".")
		files[model] = append(files[model], shard.File)
	}
	for model, merge := range n.store.merges.All() {
		files[model] = append(files[model], merge.File)
	}
	for model, sites := range n.store.sites.All() {
		files[model] = append(files[model], "") // so that an empty list is found too
		for _, site := range sites {
			files[model] = append(files[model], site.File)
		}
	}
	for model, snapshots := range n.store.snapshots.All() {
		for _, snapshot := range snapshots {
			files[model] = append(files[model], snapshot.file())
		}
	}
	for model := range n.store.attachments.All() {
		files[model] = append(files[model], "")
	}
	return files
}

func (n *Node) namedFiles() []string {
	all := slices.Concat(slices.Collect(maps.Values(n.filesByModel()))...)
	return slices.DeleteFunc(all, func(file string) bool { return file == "" })
}

func always[T any](T) bool { return true }

// deleteRecords removes the records and files of a model that is no longer defined.
func (n *Node) deleteRecords(ctx context.Context, model string) error {
	s, files := n.store, n.filesByModel()[model]
	err := errors.Join(s.merges.Delete(ctx, model, always), s.sites.Delete(ctx, model, always),
		s.snapshots.Delete(ctx, model, always), s.erasures.Delete(ctx, model, always),
		s.attachments.Delete(ctx, model, always))
	for key := range s.shards.All() {
		if strings.HasPrefix(key, model+".") {
			err = errors.Join(err, s.shards.Delete(ctx, key, always))
		}
	}
	for _, file := range files {
		n.files.Discard(ctx, file)
	}
	return err
}

func (n *Node) sweepLogs(ctx context.Context, used map[string]bool, before time.Time) (err error) {
	streams := n.link.JS.StreamNames(ctx, jetstream.WithStreamListSubject(logSubjects+"*"))
	var unused []string // deleted only afterwards, as that would shift the pages of the list
	for name := range streams.Name() {
		if id, ours := strings.CutPrefix(name, logStreams); ours && !used[modelOf(id)] {
			unused = append(unused, name)
		}
	}
	for _, name := range unused {
		if stream, gone := n.link.JS.Stream(ctx, name); gone == nil && stream.CachedInfo().Created.Before(before) {
			err = errors.Join(err, n.deleteStream(ctx, name))
		}
	}
	return errors.Join(err, streams.Err())
}
