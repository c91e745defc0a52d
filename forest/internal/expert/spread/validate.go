package spread

import (
	"cmp"
	"math"
	"slices"

	"example.com/accrete/forest/internal/expert"
	"example.com/accrete/forest/internal/expert/cohort"
	"example.com/accrete/forest/internal/num"
	"example.com/accrete/forest/internal/rows"
	"example.com/accrete/forest/internal/vote"
)

// A contest counts the rows that only the graph got right, and those that only its rival did.
type contest struct{ wins, losses int }

func (c *contest) add(own, rival bool) {
	c.wins += int(num.Bit(own && !rival))
	c.losses += int(num.Bit(rival && !own))
}

// lead returns the graph's lead in standard errors, as in McNemar's test.
func (c contest) lead() float64 {
	return float64(c.wins-c.losses) / math.Sqrt(float64(c.wins+c.losses+1))
}

// validate has small graphs and a few trees answer each label without it. Each fold chooses its
// own metric, since one chosen from all the labels would part them even in pure noise. Skill is
// the lead over always naming the commonest class, in standard errors.
func (e *Expert) validate(s *sample) (skill float64, c contest) {
	m := e.rows
	slots := slices.Clone(m.Sample.Slots)
	slices.SortStableFunc(slots, func(a, b int32) int { return cmp.Compare(m.Label(a).Output, m.Label(b).Output) })
	var right, commonest float64
	var work scratch
	for fold := range folds {
		part := sample{axes: s.axes, outputs: s.outputs, unlabelled: s.unlabelled[:min(len(s.unlabelled), foldRows)]}
		var kept []int32
		var held expert.Block
		var truths []int
		for i, at := range slots {
			if row := m.Example(at); i%folds == fold {
				held.X, truths = append(held.X, row.X), append(truths, int(row.Output))
			} else {
				kept, part.labelled = append(kept, at), append(part.labelled, row)
			}
		}
		graph, _ := part.spread(part.relevant())
		rivals := e.askTrees(kept, &held)
		for i, truth := range truths {
			own := num.Greatest(graph.answer(&work, held.X[i])) == truth
			c.add(own, num.Greatest(rivals.At(i).Cells) == truth)
			right += float64(num.Bit(own))
		}
	}
	for _, class := range m.Sample.Classes {
		commonest = max(commonest, float64(class.Held))
	}
	return (right - commonest) / math.Sqrt(max(1, commonest*(1-commonest/float64(len(slots))))), c
}

// askTrees returns the leaf votes on b of trees that are built from some stored rows.
func (e *Expert) askTrees(slots []int32, b *expert.Block) (votes vote.Block) {
	trees := cohort.New(e.env, cohort.Plan{Trees: rivalTrees, Rows: len(slots)})
	trees.Fill(rows.Source{Slots: slots})
	votes.Resize(len(b.X), 1, e.rows.Outputs())
	cohort.VoteFar(b, votes, trees.Trees, nil)
	return votes
}
