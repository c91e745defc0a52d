package learnertest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"example.com/accrete"
)

// An answer holds the numbers predicted for one row, by name. It leaves out
// classes and features that are zero, so it is empty if there is no prediction.
type answer map[string]float64

func (a answer) equal(b answer) bool { return maps.Equal(a, b) }

func answers(p *accrete.Prediction) []answer {
	all := make([]answer, p.Len())
	for i := range all {
		all[i] = answer{}
		if p.Mean != nil && !math.IsNaN(p.Mean[i]) {
			all[i] = answer{"mean": p.Mean[i], "sd": p.SD[i], "lower": p.Lower[i], "upper": p.Upper[i]}
		}
		for class, name := range p.Classes {
			if probability := p.Probabilities[i][class]; probability != 0 {
				all[i][name] = probability
			}
		}
		switch {
		case p.Anomaly == nil || math.IsNaN(p.Anomaly[i]):
		case p.Components != nil:
			all[i] = answer{"component": float64(p.Components[i]), "anomaly": p.Anomaly[i]}
		default:
			all[i].addEncoding(p, i)
		}
	}
	return all
}

func (a answer) addEncoding(p *accrete.Prediction, row int) {
	a["anomaly"] = p.Anomaly[row]
	for j, v := range p.Features[row] {
		if v != 0 {
			a["f"+strconv.Itoa(p.FeatureIDs[j])] = v
		}
	}
	for j := 0; p.Inputs != nil && j < len(p.Inputs[row]); j++ {
		if v := p.Inputs[row][j]; !math.IsNaN(v) {
			a["input"+strconv.Itoa(j)] = v
		}
	}
}

// checkSound reports the first row whose answer is neither absent nor well formed.
func checkSound(p *accrete.Prediction, goal accrete.Goal) error {
	if goal == accrete.Cluster {
		return checkComponents(p)
	}
	return cmp.Or(checkProbabilities(p), checkIntervals(p, goal), checkEncodings(p))
}

func checkProbabilities(p *accrete.Prediction) error {
	for i, probabilities := range p.Probabilities {
		sum := 0.0
		for _, probability := range probabilities {
			sum += math.Abs(probability)
			if !(probability >= 0) {
				sum = math.NaN()
			}
		}
		if sum != 0 && !(math.Abs(sum-1) < 1e-6) {
			return fmt.Errorf("row %d: %v are not probabilities that sum to 1", i, probabilities)
		}
	}
	return nil
}

func checkIntervals(p *accrete.Prediction, goal accrete.Goal) error {
	for i, mean := range p.Mean {
		sd, lower, upper := p.SD[i], p.Lower[i], p.Upper[i]
		absent := math.IsNaN(mean) && math.IsNaN(sd) && math.IsNaN(lower) && math.IsNaN(upper)
		finite := math.Abs(mean)+math.Abs(sd)+math.Abs(lower)+math.Abs(upper) < math.Inf(1)
		negativeCount := goal == accrete.Count && min(mean, lower) < 0
		if !absent && (!finite || sd < 0 || lower > upper || negativeCount) {
			return fmt.Errorf("row %d: mean %v, sd %v and interval [%v, %v] are not a sound answer", i, mean, sd, lower, upper)
		}
	}
	return nil
}

func checkEncodings(p *accrete.Prediction) error {
	for i, anomaly := range p.Anomaly {
		size := 0.0
		for _, v := range p.Features[i] {
			size += math.Abs(v)
		}
		absent, finite := math.IsNaN(anomaly) && size == 0, size+math.Abs(anomaly) < math.Inf(1)
		if !absent && !finite || len(p.Features[i]) != len(p.FeatureIDs) {
			return fmt.Errorf("row %d: features %v and anomaly %v are not a sound answer", i, p.Features[i], anomaly)
		}
	}
	for i, inputs := range p.Inputs {
		if slices.ContainsFunc(inputs, func(v float64) bool { return math.IsInf(v, 0) }) {
			return fmt.Errorf("row %d: %v are not sound estimates", i, inputs)
		}
	}
	return nil
}

func checkComponents(p *accrete.Prediction) error {
	for i, id := range p.Components {
		absent, finite := id == -1 && math.IsNaN(p.Anomaly[i]), id >= 0 && math.Abs(p.Anomaly[i]) < math.Inf(1)
		if !absent && !finite {
			return fmt.Errorf("row %d: component %d and anomaly %v are not a sound answer", i, id, p.Anomaly[i])
		}
	}
	return nil
}

// skill returns accuracy for classes, agreement for components and R² for numbers.
func (t *trial) skill(p *accrete.Prediction, truth *accrete.Table) float64 {
	y := truth.Column(target)
	if p.Components != nil {
		return agreement(p.Components, y.Text, t.readsOnlyText())
	}
	if p.Mean == nil {
		correct := 0
		for i, label := range y.Text {
			if p.Labels[i] == label {
				correct++
			}
		}
		return float64(correct) / float64(len(y.Text))
	}
	var residual, total float64
	centre := mean(y.Numbers)
	for i, label := range y.Numbers {
		residual += (label - p.Mean[i]) * (label - p.Mean[i])
		total += (label - centre) * (label - centre)
	}
	return 1 - residual/total
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
