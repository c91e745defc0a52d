package spread

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/accrete/internal/linalg"
	"example.com/accrete/internal/modeltest"
)

func normals(rows, cols int) linalg.Matrix {
	return linalg.Normals(rows, cols, rand.New(rand.NewPCG(1, 2)))
}

func TestLinksLeadToTheNearestAnchors(t *testing.T) {
	points := normals(200, 3)
	g, linked := newGraph(points)
	for i, l := range linked {
		distances := linalg.Tabulate(g.anchors.Rows, func(a int) float64 {
			return floats.Distance(points.Row(i), g.anchors.Row(a), 2)
		})
		total := 0.0
		for k, want := range linalg.Ranking(distances)[:neighbours] {
			if total += l[k].weight; int(l[k].anchor) != want {
				t.Fatalf("link %d of point %d leads to anchor %d, want %d", k, i, l[k].anchor, want)
			}
		}
		modeltest.Near(t, "sum of weights", total, 1, 1e-12)
	}
}

func TestRepeatedPointsMakeOneAnchor(t *testing.T) {
	g, linked := newGraph(linalg.New(40, 2))
	if g.anchors.Rows != 1 || len(g.edges) != 0 || linked[0][0].weight != 1 {
		t.Errorf("%d anchors, edges %v and links %v", g.anchors.Rows, g.edges, linked[0])
	}
}

// Diffusion is the start of the series for (I - αS)⁻¹y, whose rest is bounded as S has norm 1.
func TestDiffusionNearsItsLimit(t *testing.T) {
	g, _ := newGraph(normals(120, 2))
	n := g.anchors.Rows
	system := mat.NewDense(n, n, linalg.Identity(n).Data)
	for _, e := range g.edges {
		system.Set(int(e.from), int(e.to), -reach*e.weight)
		system.Set(int(e.to), int(e.from), -reach*e.weight)
	}
	mass := make([]float64, n)
	mass[0] = 1
	var limit mat.VecDense
	modeltest.Must(t, limit.SolveVec(system, mat.NewVecDense(n, slices.Clone(mass))))
	g.diffuse(mass)
	modeltest.Near(t, "gap", floats.Distance(mass, limit.RawVector().Data, 2), 0, math.Pow(reach, steps+1)/(1-reach))
}

// The classes differ in the first coordinate. The second has the same noise, and so should be
// subtracted from it.
func TestDiscriminantCancelsSharedNoise(t *testing.T) {
	points := normals(1000, 2)
	classes := linalg.Tabulate(points.Rows, func(i int) int { return i % 2 })
	for i, class := range classes {
		p := points.Row(i)
		p[0] = p[1] + 0.1*p[0] + float64(class)
	}
	directions := discriminants(points, classes, 2)
	if directions.Rows != 1 {
		t.Fatalf("%d directions for two classes", directions.Rows)
	}
	modeltest.Near(t, "ratio of weights", directions.At(0, 1)/directions.At(0, 0), -1/(1+shrinkage), 0.02)
}
