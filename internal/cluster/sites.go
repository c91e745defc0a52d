package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"example.com/accrete"
)

// sitesPatience is how long a prediction waits for the latest pushes to be merged.
const sitesPatience = 2 * time.Second

// A Site is one contribution to a federated model.
type Site struct {
	Name    string    `json:"site"`
	Rows    int64     `json:"rows"`
	Pushed  time.Time `json:"pushed"`
	Learner string    `json:"learner"`
	Target  string    `json:"target"`
	File    string    `json:"file" doc:"Changes with each push"`
}

// Sites returns the sites that have pushed and not withdrawn, in order of name.
func (m *Model) Sites(ctx context.Context) ([]Site, error) {
	err := retry(ctx, func() error { return m.node.store.sync(ctx) })
	return append([]Site{}, m.node.store.sites.get(m.def.ID)...), err
}

// Push stores a site's row-free model in place of its earlier one. The first push
// under a name creates the model.
func (n *Node) Push(ctx context.Context, name, site string, file []byte) (Site, error) {
	pushed, err := n.ReadModel(file)
	if err == nil {
		err = checkName("site", site)
	}
	if err != nil {
		return Site{}, err
	}
	if !pushed.Summary().RowFree {
		return Site{}, refuse(ErrRefused, "the model holds training rows; send it with accrete push, or export it with --no-rows")
	}
	m, err := n.federated(ctx, name, pushed)
	if err == nil {
		err = m.checkFits(ctx, site, pushed)
	}
	if err != nil {
		return Site{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	s := Site{Name: site, Rows: pushed.Rows(), Pushed: time.Now().UTC(), Learner: pushed.Kind().Name, Target: pushed.Spec().Target}
	if s.File, err = n.files.put(ctx, file); err != nil {
		return Site{}, err
	}
	_, err = m.replaceSite(ctx, site, s)
	return s, err
}

func (n *Node) federated(ctx context.Context, name string, like *accrete.Model) (*Model, error) {
	m, err := n.Model(ctx, name)
	if errors.Is(err, ErrNotFound) {
		if m, _, err = n.Create(ctx, name, Plan{Learner: like.Kind().Name, Spec: like.Spec()}); errors.Is(err, ErrConflict) {
			if first, _ := n.Model(ctx, name); first != nil { // another site's push has just created it
				m, err = first, nil
			}
		}
	}
	if err == nil && !m.def.isFederated() {
		return nil, refuse(ErrConflict, "model %q learns rows here, so sites cannot push to it; choose another name", name)
	}
	return m, err
}

// checkFits tries the model with one other site, which finds a wrong learner or
// target, and a model that was continued from the merge, without a whole merge.
func (m *Model) checkFits(ctx context.Context, site string, pushed *accrete.Model) error {
	return retry(ctx, func() error {
		sites, err := m.Sites(ctx)
		sites = slices.DeleteFunc(sites, func(s Site) bool { return s.Name == site })
		if err != nil || len(sites) == 0 {
			return err
		}
		oldest := slices.MinFunc(sites, func(a, b Site) int { return a.Pushed.Compare(b.Pushed) })
		other, err := m.node.getModel(ctx, oldest.File)
		if err != nil {
			return err
		}
		merged, notes, err := mergeSafely([]*accrete.Model{other, pushed}, accrete.MergeOptions{Names: []string{oldest.Name, site}})
		if err == nil && merged.Rows() < other.Rows()+pushed.Rows() {
			return refuse(ErrConflict, "%s; push a model that has learned this site's own rows, and no others", strings.Join(notes, "; "))
		}
		return err
	})
}

// replaceSite puts at most one site in the place of the one with this name, and
// reports whether there was one.
func (m *Model) replaceSite(ctx context.Context, name string, with ...Site) (existed bool, err error) {
	var unused string
	err = m.node.store.sites.update(ctx, m.def.ID, func(sites *[]Site) error {
		at, found := slices.BinarySearchFunc(*sites, name, func(s Site, name string) int { return strings.Compare(s.Name, name) })
		if !found && len(*sites)+len(with) > MaxSites {
			return refuse(ErrConflict, "the model has %d sites, which is the limit; withdraw one", MaxSites)
		}
		if found && (len(with) == 0 || with[0].File != (*sites)[at].File) {
			existed, unused = true, (*sites)[at].File
		}
		*sites = slices.Replace(*sites, at, at+count(found), with...)
		return nil
	})
	if err == nil {
		m.node.files.discard(ctx, unused)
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
		return refuse(ErrNotFound, "model %q has no site called %.150q; list its sites to see their names", m.def.Name, site)
	}
	return m.MergeNow(ctx)
}

// mergeSites leaves out each site that does not merge with those that pushed before
// it, so that one site cannot stop the rest, and says why.
func mergeSites(sites []mergeInput, kinds []accrete.Kind) (merged *accrete.Model, notes, faults []string) {
	for len(sites) > 0 {
		merged, notes, err := mergeAll(sites, kinds, false)
		if err == nil {
			return merged, notes, faults
		}
		byTime := slices.SortedStableFunc(slices.Values(sites), func(a, b mergeInput) int { return a.time.Compare(b.time) })
		odd := byTime[sort.Search(len(byTime)-1, func(i int) bool {
			_, _, failure := mergeAll(byTime[:i+1], kinds, false)
			err = cmp.Or(failure, err)
			return failure != nil
		})]
		faults = append(faults, fmt.Sprintf("site %q is left out: %v", odd.name, err))
		sites = slices.DeleteFunc(sites, func(s mergeInput) bool { return s.name == odd.name })
	}
	return nil, nil, faults
}

// awaitMerge starts to merge any new pushes, and waits for that until ctx is done.
func (m *Model) awaitMerge(ctx context.Context) {
	for m.needsMerge() || m.isBehindMerge() {
		if m.startUpkeep(true); !sleep(ctx, tick/50) {
			return
		}
	}
}

func (m *Model) isBehindMerge() bool {
	loaded := m.merged.Load()
	return loaded != nil && loaded.file != m.node.store.merges.get(m.def.ID).File
}
