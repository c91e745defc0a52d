package accrete

import "example.com/accrete/internal/metrics"

// A Shortfall says that a model's recent loss is a tenth or more above that of a baseline which
// ignores the inputs. docs/alerts.md gives the test.
type Shortfall = metrics.Shortfall

// Shortfall compares the model with its baselines on the last 1,000 scored rows. It returns nil
// unless the model is behind one of them.
func (m *Model) Shortfall() *Shortfall {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.trainer.Scores.Shortfall()
}
