package match

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"testing"
)

func TestIDsLastAsSitesJoinChangeAndLeave(t *testing.T) {
	w := newWorld(1, 30, 30, 0.1)
	m, sites, ids := mustFit(t, nil, Options{}), map[string]Site{}, map[int]int{}
	retired := map[int]bool{}
	for step := range 200 {
		name := strconv.Itoa(1 + w.random.IntN(20))
		if step == 0 {
			name = "0" // stays, so that some values are always shared
		}
		if step > 0 && w.random.IntN(4) == 0 {
			delete(sites, name)
			m.Remove(name)
		} else {
			sites[name] = w.site(name, 0, 1, 2, 3, 4+w.random.IntN(13), 17+w.random.IntN(13))
			mustPut(t, m, sites[name])
		}
		wantSound(t, m, slices.Collect(maps.Values(sites)))
		now := w.wantRecovered(t, m)
		for label, id := range ids {
			if kept, held := now[label]; !held {
				retired[id] = true
			} else if kept != id {
				t.Fatalf("step %d: value %d went from id %d to %d", step, label, id, kept)
			}
		}
		for _, id := range now {
			wantEqual(t, "an id is reused", retired[id], false)
		}
		ids = now
	}
}

func TestJoiningThenLeavingRestoresTheState(t *testing.T) {
	w := newWorld(2, 30, 5, 0.3)
	m := mustFit(t, w.sites(10, 6), Options{})
	before, prior := m.Components(), m.Prior()
	mustPut(t, m, w.site("guest", w.random.Perm(30)...))
	m.Remove("guest")
	m.Remove("stranger")
	after := m.Components()
	for i, c := range after {
		for column, v := range c.Posterior {
			wantNear(t, "posterior", v, before[i].Posterior[column], 1e-12)
		}
		after[i].Posterior = before[i].Posterior
	}
	wantEqual(t, "components", after, before)
	wantEqual(t, "prior", m.Prior(), prior)
}

func TestALoneSiteKeepsItsIDsWhenItChanges(t *testing.T) {
	w := newWorld(3, 5, 20, 0.1)
	m := mustFit(t, []Site{w.site("a", 0, 1, 2, 3)}, Options{})
	mustPut(t, m, w.site("a", 3, 1, 0, 2))
	wantEqual(t, "ids", w.wantRecovered(t, m), map[int]int{0: 0, 1: 1, 2: 2, 3: 3})
	mustPut(t, m, Site{Name: "a"})
	wantEqual(t, "components", len(m.Components()), 0)
	mustPut(t, m, scalars("b", 1))
	wantEqual(t, "id after all have left", m.Components()[0].ID, 4)
}

func TestComponentsThatUniteKeepTheOlderID(t *testing.T) {
	m := mustFit(t, []Site{scalars("a", 50, 0), scalars("b", 50, 6.5)}, Options{Prior: fixedPrior(0, 30, 1)})
	wantEqual(t, "ids before", slices.Sorted(maps.Keys(groups(m))), []int{0, 1, 2})
	for i := range 10 {
		mustPut(t, m, scalars(strconv.Itoa(i), 50, 3.3))
	}
	m.Sweep()
	wantEqual(t, "ids after", slices.Sorted(maps.Keys(groups(m))), []int{0, 1})
}

func TestAConstantColumnCountsOnceItVaries(t *testing.T) {
	var sites []Site
	for i := range 10 {
		sites = append(sites, Site{Name: strconv.Itoa(i), Atoms: [][]float64{{0, 5}, {10, 5}}})
	}
	m := mustFit(t, sites, Options{Prior: Prior{Noise: []float64{0.1}}})
	mustPut(t, m, Site{Name: "new", Atoms: [][]float64{{0, 5}, {10, 9}}})
	wantEqual(t, "the new component", groups(m)[2], []Member{{Site: "new", Atom: 1}})
}

func TestAFailedPutChangesNothing(t *testing.T) {
	m := mustFit(t, []Site{scalars("a", 1, 2), scalars("b", 2, 1)}, Options{})
	before := m.Components()
	if m.Put(scalars("a", 3, math.NaN())) == nil {
		t.Fatal("NaN was accepted")
	}
	wantEqual(t, "components", m.Components(), before)
}

func TestTheCallersSlicesAreNotKept(t *testing.T) {
	s := scalars("a", 1, 2)
	m := mustFit(t, []Site{s}, Options{})
	s.Atoms[0][0], m.Components()[0].Mean[0] = 9, 9
	wantEqual(t, "mean", m.Components()[0].Mean, []float64{1})
}
