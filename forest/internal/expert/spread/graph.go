package spread

import (
	"math"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/linalg"
)

// A graph joins anchors, each the mean of a few points, by the points that lie between them
// (Liu, He and Chang 2010). It is far smaller than a graph of the points, and places new ones.
type graph struct {
	anchors linalg.Matrix
	edges   []edge
	halves  []float64 // derived: half of each anchor's squared length
}

// An edge carries labels both ways. Its weight is divided by the roots of its ends' degrees.
type edge struct {
	from, to int32
	weight   float64
}

// links tie a point to its nearest anchors, nearest first.
type links [neighbours]struct {
	anchor int32
	weight float64
}

func (l *links) addTo(byAnchor []float64, scale float64) {
	for _, link := range l {
		byAnchor[link.anchor] += scale * link.weight
	}
}

// newGraph returns the graph of some points, and their links. The first points seed the anchors,
// so they must be in random order.
func newGraph(points linalg.Matrix) (g graph, linked []links) {
	g.anchors = points.Slice(0, min(points.Rows/pointsPerAnchor, mostAnchors), 0, points.Cols).Clone()
	counts, sums := make([]float64, g.anchors.Rows), linalg.New(g.anchors.Rows, points.Cols)
	for i, l := range g.linkAll(points) {
		linalg.Axpy(sums.Row(int(l[0].anchor)), 1, points.Row(i))
		counts[l[0].anchor]++
	}
	// A seed that repeats an earlier one has no points, and goes.
	g.anchors = linalg.New(0, points.Cols)
	for a, count := range counts {
		if count > 0 {
			num.Scale(sums.Row(a), 1/count)
			g.anchors.AppendRow(sums.Row(a))
		}
	}
	linked = g.linkAll(points)
	g.join(linked)
	return g, linked
}

func (g *graph) measure() {
	g.halves = linalg.Tabulate(g.anchors.Rows, func(a int) float64 {
		return linalg.Dot(g.anchors.Row(a), g.anchors.Row(a)) / 2
	})
}

func (g *graph) linkAll(points linalg.Matrix) []links {
	g.measure()
	linked := make([]links, points.Rows)
	var products linalg.Matrix
	for from := 0; from < points.Rows; from += blockRows {
		block := points.Slice(from, min(from+blockRows, points.Rows), 0, points.Cols)
		products.Resize(block.Rows, g.anchors.Rows)
		linalg.Mul(products, 1, block, linalg.Plain, g.anchors, linalg.Transposed, 0)
		for i := range block.Rows {
			linked[from+i] = g.link(block.Row(i), products.Row(i))
		}
	}
	return linked
}

// link returns the links of a point, given its products with the anchors.
func (g *graph) link(point, products []float64) (l links) {
	var nearest [neighbours]float64 // half the squared distances, less a constant
	for k := range nearest {
		nearest[k] = math.Inf(1)
	}
	for a, product := range products {
		d, k := g.halves[a]-product, neighbours-1
		if !(d < nearest[k]) {
			continue
		}
		for ; k > 0 && d < nearest[k-1]; k-- {
			nearest[k], l[k] = nearest[k-1], l[k-1]
		}
		nearest[k], l[k].anchor = d, int32(a)
	}
	found, own, total := min(neighbours, len(products)), linalg.Dot(point, point)/2, 0.0
	for k, d := range nearest[:found] {
		l[k].weight = math.Exp(-sharpness * num.Clamp((d+own)/(nearest[found-1]+own), 0, 1))
		total += l[k].weight
	}
	for k := range found {
		l[k].weight /= total
	}
	return l
}

// join makes an edge between any two anchors that share a point.
func (g *graph) join(linked []links) {
	n := g.anchors.Rows
	weights, degrees := make([]float32, n*n), make([]float64, n)
	for _, l := range linked {
		for k, first := range l {
			for _, second := range l[:k] {
				a, b, weight := int(first.anchor), int(second.anchor), first.weight*second.weight
				weights[min(a, b)*n+max(a, b)] += float32(weight)
				degrees[a], degrees[b] = degrees[a]+weight, degrees[b]+weight
			}
		}
	}
	for at, weight := range weights {
		if a, b := at/n, at%n; weight > 0 {
			g.edges = append(g.edges, edge{int32(a), int32(b), min(1, float64(weight)/math.Sqrt(degrees[a]*degrees[b]))})
		}
	}
}

// diffuse replaces the seeds y, by anchor, with Σ (αS)ᵗy, where S is the edges and α the reach.
func (g *graph) diffuse(mass []float64) {
	step, next := append([]float64(nil), mass...), make([]float64, len(mass))
	for range steps {
		clear(next)
		for _, e := range g.edges {
			next[e.from] += e.weight * step[e.to]
			next[e.to] += e.weight * step[e.from]
		}
		num.Scale(next, reach)
		linalg.Axpy(mass, 1, next)
		step, next = next, step
	}
}
