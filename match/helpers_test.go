package match

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"
)

// A world is a set of true values, from which sites are drawn.
type world struct {
	random *rand.Rand
	truth  [][]float64
	noise  float64
	labels map[string][]int // of each atom of each site drawn
}

func newWorld(seed uint64, count, columns int, noise float64) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 1)), noise: noise, labels: map[string][]int{}}
	for range count {
		w.truth = append(w.truth, w.near(make([]float64, columns), 1))
	}
	return w
}

func (w *world) near(centre []float64, deviation float64) []float64 {
	point := slices.Clone(centre)
	for i := range point {
		point[i] += deviation * w.random.NormFloat64()
	}
	return point
}

func (w *world) site(name string, labels ...int) Site {
	w.labels[name] = labels
	s := Site{Name: name}
	for _, label := range labels {
		s.Atoms = append(s.Atoms, w.near(w.truth[label], w.noise))
	}
	return s
}

// sites draws sites named 0, 1, 2... that hold so many atoms each.
func (w *world) sites(count, atoms int) (sites []Site) {
	for i := range count {
		sites = append(sites, w.site(strconv.Itoa(i), w.random.Perm(len(w.truth))[:atoms]...))
	}
	return sites
}

// roughen gives the sites random weights, or signs, or both.
func (w *world) roughen(sites []Site, weights, signs bool) []Site {
	for i := range sites {
		for _, atom := range sites[i].Atoms {
			sign := signOf(signs && w.random.IntN(2) == 0)
			var weight []float64
			for column := range atom {
				atom[column] *= sign
				weight = append(weight, math.Exp(w.random.NormFloat64()))
			}
			if weights && i > 0 {
				sites[i].Weights = append(sites[i].Weights, weight[:max(1, i%2*len(weight))])
			}
		}
	}
	return sites
}

// wantRecovered checks that each true value has one component, and returns their
// ids by label.
func (w *world) wantRecovered(t *testing.T, m *Matching) map[int]int {
	t.Helper()
	ids := map[int]int{}
	for _, c := range m.Components() {
		label := w.labels[c.Members[0].Site][c.Members[0].Atom]
		if _, twice := ids[label]; twice {
			t.Fatalf("value %d has two components", label)
		}
		ids[label] = c.ID
		for _, member := range c.Members {
			if other := w.labels[member.Site][member.Atom]; other != label {
				t.Fatalf("component %d mixes values %d and %d", c.ID, label, other)
			}
		}
	}
	return ids
}

func mustFit(t testing.TB, sites []Site, options Options) *Matching {
	t.Helper()
	m, err := Fit(sites, options)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func mustPut(t *testing.T, m *Matching, s Site) {
	t.Helper()
	if err := m.Put(s); err != nil {
		t.Fatal(err)
	}
}

// groups returns the members of each component, by id.
func groups(m *Matching) map[int][]Member {
	members := map[int][]Member{}
	for _, c := range m.Components() {
		members[c.ID] = c.Members
	}
	return members
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s: got %v, want %v within %v", what, got, want, tolerance)
	}
}

// wantSound checks what holds of any matching of these sites.
func wantSound(t *testing.T, m *Matching, sites []Site) {
	t.Helper()
	unplaced := map[Member]bool{}
	for _, s := range sites {
		for i := range s.Atoms {
			unplaced[Member{Site: s.Name, Atom: i}] = true
		}
	}
	last := -1
	for _, c := range m.Components() {
		if c.ID <= last || len(c.Members) == 0 || slices.ContainsFunc(slices.Concat(c.Mean, c.Posterior), math.IsNaN) {
			t.Fatalf("component %+v follows id %d", c, last)
		}
		last = c.ID
		holders := map[string]bool{}
		for _, member := range c.Members {
			if member.Flipped = false; holders[member.Site] || !unplaced[member] {
				t.Fatalf("component %d repeats or invents %v", c.ID, member)
			}
			holders[member.Site] = true
			delete(unplaced, member)
		}
	}
	wantEqual(t, "atoms without a component", len(unplaced), 0)
}

func scalars(name string, values ...float64) Site {
	s := Site{Name: name}
	for _, v := range values {
		s.Atoms = append(s.Atoms, []float64{v})
	}
	return s
}

func fixedPrior(mean, spread, noise float64) Prior {
	return Prior{[]float64{mean}, []float64{spread}, []float64{noise}}
}
