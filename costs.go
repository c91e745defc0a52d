package accrete

import (
	"cmp"
	"fmt"
	"math"

	"example.com/accrete/internal/cell"
)

// Decide chooses for each row the action of least expected cost, and returns the
// columns action and expected_cost. Each row of costs is an action: the first
// column names it, and a column for each class gives what it costs when that
// class is the truth. Actions need not be classes, so one may be to abstain.
// Ties go to the earlier action.
func (p *Prediction) Decide(costs *Table) (*Table, error) {
	matrix, err := p.readCosts(costs)
	if err != nil {
		return nil, err
	}
	actions, expected := make([]string, p.Len()), make([]float64, p.Len())
	for i, probabilities := range p.Probabilities {
		expected[i] = math.NaN()
		for action := 0; action < costs.Len() && p.Labels[i] != ""; action++ {
			sum := 0.0
			for class, probability := range probabilities {
				sum += probability * matrix[class][action]
			}
			if action == 0 || sum < expected[i] {
				actions[i], expected[i] = cell.Trim(costs.Columns[0].Cell(action)), sum
			}
		}
	}
	return &Table{Columns: []Column{{Name: "action", Text: actions}, {Name: "expected_cost", Numbers: expected}}}, nil
}

// readCosts returns the costs by class, then action.
func (p *Prediction) readCosts(costs *Table) ([][]float64, error) {
	if p.Mean != nil || p.Anomaly != nil {
		return nil, invalidSpec("costs apply to classes, but this model does not classify; leave them out")
	}
	if err := costs.check(); err != nil {
		return nil, err
	}
	if costs.Len() == 0 || len(costs.Columns) < 2 {
		return nil, fmt.Errorf("%sno costs; give a row for each action, with its name and then its cost under each class", costs.prefix())
	}
	columns := map[string]*Column{}
	for i := range costs.Columns[1:] {
		columns[string(appendKey(nil, cell.Trim(costs.Columns[i+1].Name)))] = &costs.Columns[i+1]
	}
	matrix := make([][]float64, len(p.Classes))
	for class, name := range p.Classes {
		c := cmp.Or(columns[string(appendKey(nil, name))], (&Table{Columns: costs.Columns[1:]}).Column(name))
		if c == nil {
			return nil, fmt.Errorf("%sno column for class %s; after the action, add one for each of %s", costs.prefix(), quote(name), list(p.Classes))
		}
		matrix[class] = make([]float64, costs.Len())
		for action := range matrix[class] {
			cost, _, ok := cell.Number(cell.Trim(c.Cell(action)), false)
			if !ok || math.Abs(cost) > maxNumber {
				return nil, fmt.Errorf("%s, column %s: %s is not a cost; write a number", costs.place(action), quote(c.Name), quote(c.Cell(action)))
			}
			matrix[class][action] = cost
		}
	}
	return matrix, nil
}
