package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/accrete"
	"example.com/accrete/internal/cell"
	"example.com/accrete/internal/cluster/internal/jet"
	"example.com/accrete/internal/cluster/refusal"
)

// mergeWait is how long a prediction waits for the latest pushes to be merged.
const mergeWait = 2 * time.Second

// A Site is one contribution to a federated model.
type Site struct {
	Name   string    `json:"site"`
	Rows   int64     `json:"rows"`
	Pushed time.Time `json:"pushed"`
}

type siteRecord struct {
	Site
	Learner string `json:"learner"`
	Target  string `json:"target"`
	Params  uint64 `json:"params"` // a hash of the learner's
	File    string `json:"file"`
}

// Sites returns the sites that have pushed and not withdrawn, in order of name.
func (m *Model) Sites(ctx context.Context) ([]Site, error) {
	err := jet.Retry(ctx, func() error { return m.node.store.Sync(ctx) })
	sites := []Site{}
	for _, record := range m.node.store.sites.Get(m.def.ID) {
		sites = append(sites, record.Site)
	}
	return sites, err
}

// Push stores a site's row-free model in place of its earlier one. The first push
// under a name creates the model.
func (n *Node) Push(ctx context.Context, name, site string, file []byte) (Site, error) {
	pushed, err := n.ReadModel(file)
	if err == nil {
		err = checkName("site", site)
	}
	if err == nil {
		err = n.link.Room.Admit(ctx, len(file))
	}
	if err != nil {
		return Site{}, err
	}
	if !pushed.Summary().RowFree {
		return Site{}, refusal.Unfit(
			"the model holds training rows; send it with accrete push, or export it with --no-rows")
	}
	spec := pushed.Spec()
	s := siteRecord{
		Site: Site{Name: site, Rows: pushed.Rows()}, Learner: pushed.Kind().Name,
		Target: spec.Target, Params: cell.Hash(fmt.Sprint(spec.Params)),
	}
	m, err := n.federated(ctx, name, pushed)
	if err == nil {
		err = m.checkFits(ctx, &s, file, pushed.Kind())
	}
	if err != nil {
		return Site{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, jet.TransferTimeout)
	defer cancel()
	s.Pushed = time.Now().UTC()
	if s.File, err = n.files.Put(ctx, file); err != nil {
		return Site{}, err
	}
	_, err = m.replaceSite(ctx, site, s)
	return s.Site, err
}

func (n *Node) federated(ctx context.Context, name string, like *accrete.Model) (*Model, error) {
	m, err := n.Model(ctx, name)
	if errors.Is(err, refusal.ErrNotFound) {
		m, _, err = n.Create(ctx, name, Plan{Learner: like.Kind().Name, Spec: like.Spec()})
		if errors.Is(err, refusal.ErrConflict) {
			if first, _ := n.Model(ctx, name); first != nil { // another site's push has just created it
				m, err = first, nil
			}
		}
	}
	if err == nil && !m.def.isFederated() {
		return nil, refusal.Conflict("model %q learns rows here, so sites cannot push to it; choose another name", name)
	}
	return m, err
}

// checkFits tries a push with the oldest other site, which finds a wrong learner or
// target, and a model that was continued from the merge, without a whole merge.
func (m *Model) checkFits(ctx context.Context, push *siteRecord, file []byte, kind accrete.Kind) error {
	n := m.node
	return jet.Retry(ctx, func() error {
		err := n.store.Sync(ctx)
		replaced := func(s siteRecord) bool { return s.Name == push.Name }
		others := slices.DeleteFunc(slices.Clone(n.store.sites.Get(m.def.ID)), replaced)
		if err != nil || len(others) == 0 {
			return err
		}
		oldest := slices.MinFunc(others, func(a, b siteRecord) int { return a.Pushed.Compare(b.Pushed) })
		pair, kinds := []mergeInput{{name: oldest.Name}, {name: push.Name, data: file}}, n.config.Kinds
		if pair[0].data, err = n.files.Get(ctx, oldest.File); err != nil {
			return err
		}
		if oldest.Params == push.Params && kind.Importer == nil { // then the learner has nothing to refuse
			kinds = dryRun(kinds)
		}
		switch trial, err := mergeFiles(pair, kinds, accrete.MergeOptions{}); {
		case err != nil:
			return refusal.Conflict("%v", err)
		case trial.model.Rows() < oldest.Rows+push.Rows:
			return refusal.Conflict("%s; push a model that has learned this site's own rows, and no others",
				strings.Join(trial.notes, "; "))
		}
		return nil
	})
}

// replaceSite puts at most one site in the place of the one with this name, and
// reports whether there was one.
func (m *Model) replaceSite(ctx context.Context, name string, with ...siteRecord) (existed bool, err error) {
	var unused string
	err = m.node.store.sites.Update(ctx, m.def.ID, func(sites *[]siteRecord) error {
		byName := func(s siteRecord, name string) int { return strings.Compare(s.Name, name) }
		at, found := slices.BinarySearchFunc(*sites, name, byName)
		if !found && len(*sites)+len(with) > MaxSites {
			return refusal.Conflict("the model has %d sites, which is the limit; withdraw one", MaxSites)
		}
		if found {
			if file := (*sites)[at].File; len(with) == 0 || with[0].File != file {
				existed, unused = true, file
			}
			*sites = slices.Delete(*sites, at, at+1)
		}
		*sites = slices.Insert(*sites, at, with...)
		return nil
	})
	if err == nil {
		m.node.files.Discard(ctx, unused)
	}
	return existed, err
}

// Withdraw removes a site, and returns once the model is merged without it.
func (m *Model) Withdraw(ctx context.Context, site string) error {
	existed, err := m.replaceSite(ctx, site)
	if err != nil {
		return err
	}
	if !existed {
		return refusal.NotFound("model %q has no site called %.150q; list its sites to see their names", m.def.Name, site)
	}
	return m.MergeNow(ctx)
}

// awaitMerge starts to merge any new pushes, and waits a while for that.
func (m *Model) awaitMerge(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, mergeWait)
	defer cancel()
	for m.needsMerge() || m.isBehindMerge() {
		if m.startUpkeep(true); !jet.Sleep(ctx, jet.Tick/50) {
			return
		}
	}
}

func (m *Model) isBehindMerge() bool {
	loaded := m.merged.Load()
	return loaded != nil && loaded.file != m.node.store.merges.Get(m.def.ID).File
}
