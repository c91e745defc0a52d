package audit

import (
	"fmt"
	"net/http"
	"time"
)

// An Event is a request, or the sum of like requests over a short time.
type Event struct {
	ID    string     `json:"id,omitempty" doc:"Its place in the log"`
	Time  time.Time  `json:"time"`
	Until *time.Time `json:"until,omitempty" doc:"For a sum, the time of its last request"`
	Token string     `json:"token,omitempty" doc:"The token's name, if the server knew it"`
	From  string     `json:"from,omitempty" doc:"The address that connected, unless a sum has several"`
	Node  string     `json:"node"`

	Action  string  `json:"action" doc:"The route's operationId, or reload-tokens"`
	Outcome Outcome `json:"outcome" enum:"done,denied,refused,failed"`
	Status  int     `json:"status,omitempty" doc:"Of the reply, unless it was done"`

	Model    string `json:"model,omitempty"`
	Other    string `json:"other,omitempty" doc:"The model that is followed, promoted, or was asked to forget"`
	Snapshot string `json:"snapshot,omitempty"`
	Version  string `json:"version,omitempty" doc:"Of the snapshot taken or changed, or else of the model afterwards"`
	Pinned   bool   `json:"pinned,omitempty" doc:"The snapshot that was taken or changed is now pinned"`
	Site     string `json:"site,omitempty"`
	Table    string `json:"table,omitempty"`
	DryRun   bool   `json:"dry_run,omitempty"`

	Requests int64 `json:"requests,omitempty" doc:"How many are in a sum"`
	Rows     int64 `json:"rows,omitempty" doc:"Learned, remembered, forgotten or pushed"`
}

// An Outcome is what came of a request.
type Outcome string

// The outcomes.
const (
	Done    Outcome = "done"
	Denied  Outcome = "denied"  // for its token
	Refused Outcome = "refused" // for another reason, and changed nothing
	Failed  Outcome = "failed"  // and may have taken effect
)

// OutcomeOf returns what an HTTP status means.
func OutcomeOf(status int) Outcome {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return Denied
	case status >= http.StatusInternalServerError && status != http.StatusInsufficientStorage:
		return Failed
	case status >= http.StatusBadRequest:
		return Refused
	}
	return Done
}

// A Position is a message of the stream, and one of its events. The zero value precedes them all.
type Position struct {
	sequence uint64
	index    int
}

func (p Position) String() string { return fmt.Sprintf("%d-%d", p.sequence, p.index) }

// ParsePosition reads the id of an event. The empty text is the start of the log.
func ParsePosition(text string) (p Position, err error) {
	if text != "" {
		if _, err = fmt.Sscanf(text, "%d-%d", &p.sequence, &p.index); err == nil && p.String() != text {
			err = fmt.Errorf("%q is not an event's id", text)
		}
	}
	return p, err
}
