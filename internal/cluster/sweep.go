package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Data that no record names is swept away once it is this old, which is longer than
// any transfer may take.
const sweepEvery = 5 * transferTimeout

// sweep removes what crashes have left behind: the logs and records of deleted
// models, and files that never got into a record or were never discarded.
func (n *Node) sweep(ctx context.Context, age time.Duration) error {
	if live := n.lease.liveNodes(); len(live) > 0 && live[0] != n.id {
		return nil // one node is enough
	}
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	before := time.Now().Add(-age)
	if err := n.store.sync(ctx); err != nil {
		return err
	}
	// Records are listed before models, as a model is always older than its records.
	owners := n.filesByModel()
	models := map[string]bool{}
	for _, def := range n.store.models.all() {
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
	return errors.Join(err, n.sweepLogs(ctx, models, before), n.sweepFiles(ctx, used, before))
}

// filesByModel returns the files that records name, by the id of their model.
func (n *Node) filesByModel() map[string][]string {
	files := map[string][]string{}
	for key, shard := range n.store.shards.all() {
		model, _, _ := strings.Cut(key, ".")
		files[model] = append(files[model], shard.File)
	}
	for model, merge := range n.store.merges.all() {
		files[model] = append(files[model], merge.File)
	}
	for model, sites := range n.store.sites.all() {
		files[model] = append(files[model], "") // so that an empty list is found too
		for _, site := range sites {
			files[model] = append(files[model], site.File)
		}
	}
	for model, snapshots := range n.store.snapshots.all() {
		for _, snapshot := range snapshots {
			files[model] = append(files[model], snapshot.file())
		}
	}
	for model := range n.store.attachments.all() {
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
	err := errors.Join(s.merges.delete(ctx, model, always), s.sites.delete(ctx, model, always),
		s.snapshots.delete(ctx, model, always), s.erasures.delete(ctx, model, always),
		s.attachments.delete(ctx, model, always))
	for key := range s.shards.all() {
		if strings.HasPrefix(key, model+".") {
			err = errors.Join(err, s.shards.delete(ctx, key, always))
		}
	}
	for _, file := range files {
		n.files.discard(ctx, file)
	}
	return err
}

func (n *Node) sweepLogs(ctx context.Context, used map[string]bool, before time.Time) (err error) {
	streams := n.link.js.StreamNames(ctx, jetstream.WithStreamListSubject(logSubjects+"*"))
	var unused []string // deleted only afterwards, as that would shift the pages of the list
	for name := range streams.Name() {
		if id, ours := strings.CutPrefix(name, logStreams); ours && !used[modelOf(id)] {
			unused = append(unused, name)
		}
	}
	for _, name := range unused {
		if stream, gone := n.link.js.Stream(ctx, name); gone == nil && stream.CachedInfo().Created.Before(before) {
			err = errors.Join(err, n.deleteStream(ctx, name))
		}
	}
	return errors.Join(err, streams.Err())
}

// sweepFiles works on the object store's subjects, as an upload that was cut short
// has parts but no name.
func (n *Node) sweepFiles(ctx context.Context, used map[string]bool, before time.Time) error {
	subjects, err := n.link.lastWrites(ctx, filesStream)
	if err != nil {
		return err
	}
	for file := range used {
		if file == "" {
			continue
		}
		info, err := n.files.info(ctx, file)
		if errors.Is(err, jetstream.ErrObjectNotFound) && n.store.sync(ctx) == nil && !slices.Contains(n.namedFiles(), file) {
			continue
		}
		if err != nil {
			return err // without it, its parts cannot be told from rubbish
		}
		delete(subjects, infoSubject(file))
		delete(subjects, chunkSubjects+info.NUID)
	}
	for subject, written := range subjects {
		if written.Before(before) {
			if err := n.link.purge(ctx, filesStream, jetstream.WithPurgeSubject(subject)); err != nil {
				return err
			}
		}
	}
	return nil
}
