package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/internal/jet"
)

// A mergeInput is always a whole shard or site, never an earlier merge, so no
// history can count twice.
type mergeInput struct {
	name, file string
	pushed     time.Time
	forgot     uint64 // as in a shard's lineage
	origin            // of a shard
	data       []byte // once fetched
}

type mergeResult struct {
	model          *accrete.Model // nil if there is nothing to merge
	notes, leftOut []string
}

// shardParts merge all together or not at all.
type shardParts struct{ m *Model }

func (p shardParts) flush(ctx context.Context) error {
	n, def := p.m.node, &p.m.def
	e := p.m.newEntry(opCheckpoint, "", nil)
	if err := n.logOf(def).append(ctx, e); err != nil {
		return err
	}
	for shard := range def.Shards {
		for p.record(shard).Position < e.last {
			if !jet.Sleep(ctx, jet.Tick/20) {
				return fmt.Errorf("shard %d has not caught up with the log; try again once its lag is small", shard)
			}
			_ = n.store.Sync(ctx) // the next turn tries again
		}
	}
	return nil
}

func (p shardParts) lag() time.Duration { return p.m.node.config.MergeEvery }

func (p shardParts) record(shard int) shardRecord {
	return p.m.node.store.shards.Get(shardKey(p.m.def.ID, shard))
}

// inputs are not ready while some shards have yet to see that the model was replaced, or forgot.
func (p shardParts) inputs() (all []mergeInput, ready bool) {
	first := p.record(0).lineage
	for shard := range p.m.def.Shards {
		record := p.record(shard)
		if record.lineage != first {
			return nil, false
		}
		if record.Rows > 0 || first != (lineage{}) {
			all = append(all, mergeInput{
				name: fmt.Sprint("shard ", shard), file: record.File, forgot: first.Forgot,
				origin: origin{record.Position, record.Lacks},
			})
		}
	}
	return all, true
}

func (p shardParts) merge(shards []mergeInput) (_ mergeResult, err error) {
	for i := range shards {
		if shards[i].data, _, err = splitCheckpoint(shards[i].data); err != nil {
			return mergeResult{}, err
		}
	}
	return mergeFiles(shards, p.m.node.config.Kinds, accrete.MergeOptions{Disjoint: true})
}

// siteParts merge without those that clash, so that one site cannot stop the rest.
type siteParts struct{ m *Model }

func (siteParts) flush(context.Context) error { return nil }

// lag is 0, as whoever pushes expects to see the push.
func (siteParts) lag() time.Duration { return 0 }

func (p siteParts) inputs() (all []mergeInput, ready bool) {
	for _, site := range p.m.node.store.sites.Get(p.m.def.ID) {
		all = append(all, mergeInput{name: site.Name, file: site.File, pushed: site.Pushed})
	}
	return all, true
}

func (p siteParts) merge(sites []mergeInput) (mergeResult, error) {
	kinds, sites := p.m.node.config.Kinds, slices.Clone(sites)
	var leftOut []string
	for {
		result, err := mergeFiles(sites, kinds, accrete.MergeOptions{})
		if err == nil {
			result.leftOut = leftOut
			return result, nil
		}
		odd, err := firstClash(sites, kinds, err)
		leftOut = append(leftOut, fmt.Sprintf("site %q is left out: %v", odd, err))
		sites = slices.DeleteFunc(sites, func(s mergeInput) bool { return s.name == odd })
	}
}

// firstClash takes the error from merging all the sites. It returns the earliest that
// does not merge with those that pushed before it, and why.
func firstClash(sites []mergeInput, kinds []accrete.Kind, err error) (string, error) {
	if errors.Is(err, accrete.ErrOverlap) {
		kinds = dryRun(kinds)
	}
	earlier := func(a, b mergeInput) int { return a.pushed.Compare(b.pushed) }
	byTime := slices.SortedStableFunc(slices.Values(sites), earlier)
	at := sort.Search(len(byTime)-1, func(i int) bool {
		_, failure := mergeFiles(byTime[:i+1], kinds, accrete.MergeOptions{})
		err = cmp.Or(failure, err)
		return failure != nil
	})
	return byTime[at].name, err
}

// dryRun returns kinds whose merges compare the models' settings, columns and
// histories, but spare the learners their work. Only the rows of the result are right.
func dryRun(kinds []accrete.Kind) []accrete.Kind {
	kinds = slices.Clone(kinds)
	for i := range kinds {
		kinds[i].Merge = func(m *accrete.Merger) (accrete.Learner, []accrete.Part, error) {
			return m.Sites[0].Learner, nil, nil
		}
	}
	return kinds
}

// mergeFiles keeps one model's panic from ending the process that serves the rest.
func mergeFiles(inputs []mergeInput, kinds []accrete.Kind, opts accrete.MergeOptions) (result mergeResult, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result, err = mergeResult{}, fmt.Errorf("the merge failed (%v); please report it", cause)
		}
	}()
	var models []*accrete.Model
	for _, in := range inputs {
		model, err := decodeModel(in.data, kinds)
		if err != nil {
			return result, fmt.Errorf("%s: %w", in.name, err)
		}
		models, opts.Names = append(models, model), append(opts.Names, in.name)
	}
	if opts.Consume = true; len(models) > 0 {
		result.model, result.notes, err = accrete.Merge(models, opts)
	}
	return result, err
}
