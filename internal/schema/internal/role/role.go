// Package role lists what a column can be to a model.
package role

// A Role is what a column is to the model.
type Role int

// The roles. Model files store these numbers, so new ones go at the end, before Count.
const (
	Empty Role = iota
	Number
	Boolean
	Category
	Time
	Text
	ID
	Ignored
	Target
	Task
	Sequence
	Weight
	LabelTime
	Count
)

func (r Role) String() string {
	return [Count]string{
		"empty", "number", "boolean", "category", "time", "text", "id", "ignored", "target", "task", "sequence",
		"weight", "label time",
	}[r]
}
