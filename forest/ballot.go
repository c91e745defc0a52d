package forest

import "example.com/accrete/internal/linalg"

// A ballot holds rows of votes, each a probability for every class or one number.
type ballot struct {
	cells   []float64
	outputs int
}

func (b ballot) row(i int) []float64 { return b.cells[i*b.outputs:][:b.outputs] }

// rows returns the n rows from i.
func (b ballot) rows(i, n int) ballot {
	return ballot{b.cells[i*b.outputs:][:n*b.outputs], b.outputs}
}

func (b ballot) len() int { return len(b.cells) / b.outputs }

func (b ballot) matrix() linalg.Matrix {
	return linalg.Matrix{Rows: b.len(), Cols: b.outputs, Stride: b.outputs, Data: b.cells}
}

// resize makes room for rows of any content.
func (b *ballot) resize(rows, outputs int) {
	b.cells, b.outputs = sized(b.cells, rows*outputs), outputs
}

// mix writes a blend of two votes to dst, with this share of the second.
func mix(dst, first, second []float64, share float64) {
	for i := range dst {
		dst[i] = first[i] + share*(second[i]-first[i])
	}
}

// A judge scores votes against one label.
type judge struct {
	numeric  bool
	output   int
	value    float64
	variance float64 // of recent errors, for a numeric target
	span     float64 // of ordinary numeric targets
}

// loss is half the squared distance from a class's indicator, or a bounded
// squared error of like size.
func (j judge) loss(vote []float64) float64 {
	if !j.numeric {
		return (dot(vote, vote)+1)/2 - vote[j.output]
	}
	miss := vote[0] - j.value
	return clamp(miss*miss/(4*j.variance), 0, 2)
}
