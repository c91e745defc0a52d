// Package vote holds what experts say of rows, and the labels that they are scored by.
// A vote is a probability for each class, or one number.
package vote

import (
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/linalg"
)

// A Spec describes one of an expert's votes.
type Spec struct {
	// Name is unique in a forest. The vote's weights are saved under it.
	Name string

	// Favour is added to the logarithm of the vote's share in each average.
	Favour float64

	Basis Basis
}

// A Basis is the trees that a vote depends on, which may rest if it has little weight.
type Basis int

// Other votes have none.
const (
	Leaves  Basis = iota + 1 // of the lifetime or a concept. Their cells are steady with few trees.
	Windows                  // any part of theirs
)

// A Matrix holds several votes on one row.
type Matrix struct {
	Cells   []float64
	Outputs int
}

// Len returns the number of votes.
func (m Matrix) Len() int { return len(m.Cells) / m.Outputs }

// Vote returns vote i.
func (m Matrix) Vote(i int) []float64 { return m.Cells[i*m.Outputs:][:m.Outputs] }

// Votes returns the n votes from i.
func (m Matrix) Votes(i, n int) Matrix { return Matrix{m.Cells[i*m.Outputs:][:n*m.Outputs], m.Outputs} }

// Dense returns m with a row for each vote.
func (m Matrix) Dense() linalg.Matrix {
	return linalg.Matrix{Rows: m.Len(), Cols: m.Outputs, Stride: m.Outputs, Data: m.Cells}
}

// Resize makes room for votes of any content.
func (m *Matrix) Resize(votes, outputs int) {
	m.Cells, m.Outputs = num.Sized(m.Cells, votes*outputs), outputs
}

// Softmax turns each vote from scores into probabilities.
func (m Matrix) Softmax() {
	const lowest = -69 // so that none is zero
	for rest := m.Cells; len(rest) > 0; rest = rest[m.Outputs:] {
		scores := rest[:m.Outputs]
		top := scores[num.Greatest(scores)]
		for i, score := range scores {
			scores[i] = num.Clamp(score-top, lowest, 0)
		}
	}
	linalg.Exp(m.Cells, m.Cells)
	m.Normalise()
}

// Normalise scales each vote to sum to 1.
func (m Matrix) Normalise() {
	for rest := m.Cells; len(rest) > 0; rest = rest[m.Outputs:] {
		num.Scale(rest[:m.Outputs], 1/num.Sum(rest[:m.Outputs]))
	}
}

// A Block holds a [Matrix] for each of several rows.
type Block struct {
	cells                  []float64
	stride, width, outputs int
}

// Resize makes room for votes of any content.
func (b *Block) Resize(rows, votes, outputs int) {
	*b = Block{num.Sized(b.cells, rows*votes*outputs), votes * outputs, votes * outputs, outputs}
}

// Outputs returns the length of each vote.
func (b Block) Outputs() int { return b.outputs }

// At returns the votes on a row.
func (b Block) At(row int) Matrix { return Matrix{b.cells[row*b.stride:][:b.width], b.outputs} }

// Votes returns the n votes from i, on every row.
func (b Block) Votes(i, n int) Block {
	return Block{b.cells[i*b.outputs:], b.stride, n * b.outputs, b.outputs}
}

// From returns the votes on the rows from the given one.
func (b Block) From(row int) Block {
	return Block{b.cells[row*b.stride:], b.stride, b.width, b.outputs}
}
