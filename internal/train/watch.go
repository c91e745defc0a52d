package train

import (
	"example.com/accrete/internal/drift"
	"example.com/accrete/learner"
)

// watch looks for changes in a block that has just been taken in, and was answered from row offset of out.
func (t *Trainer) watch(block *learner.Batch, from int, pass *Pass, out *learner.Prediction, offset int) {
	if t.Watch == nil {
		return
	}
	if pass.Earlier != nil {
		out, offset = pass.Earlier, from
	}
	t.Lock.Lock()
	defer t.Lock.Unlock()
	t.Watch.Observe(drift.Rows{
		Batch: block, From: from, Cells: pass.Cells, Labels: pass.Labels, Skip: pass.Unscored,
		Predicted: out, Offset: offset, Numbers: pass.Numbers, Last: t.Rows,
	})
}
