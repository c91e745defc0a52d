package accrete

import (
	"math"

	"example.com/accrete/internal/cell"
)

// A recovery scores a model without a target: by its anomaly scores, and by how
// well it imputes numbers that are hidden from it.
type recovery struct {
	rows, scored int64 // met, and of those answered
	anomaly      float64
	inputs       []hiddenInput
}

// A hiddenInput sums over the hidden cells of one input.
type hiddenInput struct {
	cells, mean, spread, squaredError float64
}

// hidden chooses a tenth of the cells, whichever way the rows are cut into tables.
func hidden(row int64, input int) bool {
	return cell.Mix(uint64(row)*maxColumns+uint64(input))%10 == 0
}

func (e *evaluator) addUntargeted(b *binding) error {
	out, err := e.model.predict(b, e.query)
	if err != nil {
		return err
	}
	e.note(&out.Findings)
	for _, anomaly := range out.Anomaly {
		if !math.IsNaN(anomaly) {
			e.recovery.scored++
			e.recovery.anomaly += anomaly
		}
	}
	var block Batch
	for from := 0; b.goal == Encode && from < out.Len(); from += block.Len() {
		b.encode(&block, from, min(from+b.schema.blockRows(), out.Len()), false, new(Findings))
		e.recovery.add(e.model, &block)
	}
	return nil
}

// add hides some numbers of block, and compares them with the model's estimates.
func (r *recovery) add(m *Model, block *Batch) {
	type secret struct {
		row, input int
		value      float64
	}
	var secrets []secret
	for _, c := range m.schema.columns {
		for row := 0; c.role == roleNumber && c.imputable() && row < block.Len(); row++ {
			input := c.inputAt[roleNumber] - 1
			if x := block.Row(row); hidden(r.rows+int64(row), input) {
				secrets, x[input] = append(secrets, secret{row, input, x[input]}), math.NaN()
			}
		}
	}
	r.rows += int64(block.Len())
	r.inputs = pad(r.inputs, block.width)

	var out Prediction
	m.reset(&out, block.Len())
	out.Inputs = m.blankInputs(block.Len())
	m.learner.Predict(block, Query{Horizon: Far, Level: m.spec.Level, Impute: true}, &out)
	for _, s := range secrets {
		r.inputs[s.input].add(s.value, out.Inputs[s.row][s.input])
	}
}

func (h *hiddenInput) add(value, estimate float64) {
	if math.IsNaN(value - estimate) {
		return
	}
	h.cells++
	step := value - h.mean
	h.mean += step / h.cells
	h.spread += step * (value - h.mean)
	h.squaredError += (value - estimate) * (value - estimate)
}

func (r *recovery) metrics() Metrics {
	scores := Metrics{}
	if r.scored > 0 {
		scores["mean_anomaly"] = r.anomaly / float64(r.scored)
	}
	sum, varied := 0.0, 0.0
	for _, h := range r.inputs {
		if h.spread > 0 {
			sum, varied = sum+1-h.squaredError/h.spread, varied+1
		}
	}
	if r2 := sum / varied; math.Abs(r2) < math.Inf(1) {
		scores["imputation_r2"] = r2
	}
	return scores
}
