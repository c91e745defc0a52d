package transfer

import (
	"math"
	"math/bits"
	"slices"

	"example.com/accrete/forest/internal/num"
	"example.com/accrete/internal/codec"
)

// A task's answer is a blend of its own and that of the joint task, which learns the rows of
// all. The joint share is the mean of a posterior over a few values from 0 to 1.
const (
	shares = 9

	// A row counts by the task's age, as both answers improve with their rows. No more than about
	// so many are recalled.
	recalledRows = 1000

	// What other tasks found at the same age is worth so many of a task's own rows, and
	// recalls so many of theirs.
	borrowedRows, priorRows = 24, 512
	ages                    = 16 // each twice the last

	// Before any evidence, a task leans to the joint answer by this much loss over its rows.
	youngLean = 40

	// It leans to an even blend by this much, since a young task's past understates its present.
	blendLean = 1.5

	// The joint answers suit a task unless, over about so many rows, they have so many times its
	// own squared error, or so much more log loss.
	suitedRows, suitedSquares, suitedLoss = 32, 2, 0.3

	youngRows = 8 // at which the two squared errors count alike

	leastProbability = 0.01 // so that one surprise decides nothing
	errorFreedom     = 16   // of the Student's t that errors are taken to have, for the same reason
)

// An Outcome is what a task and the joint task said of a row before they learned it: their
// probabilities of its class, or their errors on its number.
type Outcome struct{ Own, Joint, Weight float64 }

func (o Outcome) at(step int) float64 { return o.Own + shareAt(step)*(o.Joint-o.Own) }

func shareAt(step int) float64 { return float64(step) / (shares - 1) }

// Losses holds a sum of negative log likelihoods for each share.
type Losses [shares]float64

// A Record is how each share would have done on one task's rows.
type Record struct {
	Losses
	rows    float64
	squares [shares]float64 // of the errors on a number
}

// Empty reports whether the record has no row.
func (r *Record) Empty() bool { return r.rows == 0 }

// Fade keeps a share of what is known.
func (r *Record) Fade(keep float64) {
	r.rows *= keep
	num.Scale(r.Losses[:], keep)
	num.Scale(r.squares[:], keep)
}

// Age fades the record for a task's nth row.
func (r *Record) Age(n int64) { r.Fade(1 - 1/float64(min(n+1, recalledRows))) }

// Add counts a row, and returns its losses. Those on a number are in units of the best share's
// errors, so that tasks of any scale can be compared.
func (r *Record) Add(o Outcome, numeric bool) (losses Losses) {
	r.rows += o.Weight
	for step := 0; step < shares && numeric; step++ {
		r.squares[step] += o.Weight * num.Finite(o.at(step)) * num.Finite(o.at(step))
	}
	// On a few rows, some share is nearly exact by chance.
	variance := (slices.Min(r.squares[:]) + slices.Max(r.squares[:])/(2*(1+r.rows)*(1+r.rows))) / r.rows
	for step := range losses {
		if v := num.Finite(o.at(step)); !numeric {
			losses[step] = logLoss(v)
		} else if variance > 0 {
			losses[step] = errorFreedom * math.Log1p(v*v/variance/errorFreedom) / 2
		}
	}
	num.AddScaled(r.Losses[:], o.Weight, losses[:])
	return losses
}

// Refutes reports whether the joint answers, on rows that they have learned, are worse than the
// task's own were on rows that it had not.
func (r *Record) Refutes(learned *Record, numeric bool) bool {
	if numeric {
		return learned.squares[shares-1]*r.rows > r.squares[0]*learned.rows
	}
	return learned.Losses[shares-1]*r.rows > r.Losses[0]*learned.rows
}

// Absorb adds the record of the same task at another site.
func (r *Record) Absorb(other *Record) {
	r.rows += other.rows
	num.AddScaled(r.Losses[:], 1, other.Losses[:])
	num.AddScaled(r.squares[:], 1, other.squares[:])
}

// Code writes or reads the record.
func (r *Record) Code(c *codec.Coder) {
	c.Between(0, num.Largest, &r.rows)
	for step := range shares {
		c.Between(-num.Largest, num.Largest, &r.Losses[step])
		c.Between(0, math.MaxFloat64, &r.squares[step])
	}
}

// A Lead is how far the joint answers have lately been ahead of a task's own, with some slack.
type Lead float64

// AddNumber counts a row of a task that had so many. A young one is too easily beaten to give slack.
func (l *Lead) AddNumber(o Outcome, rows int64) {
	l.add(num.Finite(min(suitedSquares, float64(rows)/youngRows)*o.Own*o.Own - o.Joint*o.Joint))
}

// AddClass counts a row whose class has this rate. A young task rules out the classes that it
// has not met, so its answer is first tempered by that.
func (l *Lead) AddClass(o Outcome, rate float64) {
	l.add(logLoss((o.Own+rate)/2) + suitedLoss - logLoss(o.Joint))
}

func (l *Lead) add(gain float64) { *l += Lead(gain) - *l/suitedRows }

func logLoss(probability float64) float64 { return -math.Log(probability + leastProbability) }

// A Prior is how each share has done for all tasks, by how many rows they had.
type Prior [ages]Record

func (p *Prior) at(rows int64) *Record { return &p[min(bits.Len64(uint64(rows)), ages-1)] }

// Add counts the losses on a row of a task that had so many.
func (p *Prior) Add(rows int64, losses Losses, weight float64) {
	r := p.at(rows)
	r.Fade(1 - 1.0/priorRows)
	r.rows += weight
	num.AddScaled(r.Losses[:], weight, losses[:])
}

// Share returns the joint share for a task that has so many rows, and these losses.
func (p *Prior) Share(rows int64, losses Losses) float64 {
	others := p.at(rows)
	num.AddScaled(losses[:], borrowedRows/(others.rows+borrowedRows), others.Losses[:])
	lean := youngLean / float64(max(rows, 1))
	for step := range losses {
		s := shareAt(step)
		losses[step] -= lean*s + blendLean*4*s*(1-s)
	}
	var sum, total float64
	least := slices.Min(losses[:])
	for step, loss := range losses {
		chance := math.Exp(least - loss)
		sum, total = sum+chance*shareAt(step), total+chance
	}
	return sum / total
}

// Absorb adds the prior of another site.
func (p *Prior) Absorb(other *Prior) {
	for age := range p {
		p[age].Absorb(&other[age])
	}
}

// Code writes or reads the prior.
func (p *Prior) Code(c *codec.Coder) {
	for age := range p {
		p[age].Code(c)
	}
}
