package server

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"example.com/accrete"
)

const (
	linesType = "application/jsonl"
	csvType   = "text/csv"

	progressEvery = 250 * time.Millisecond
)

// Watched is the part of a request that asks to be told how long work is going.
type Watched struct {
	Progress bool `query:"progress" doc:"Answer at once, with a line of JSON for each step"`
}

// A step says how work on a file is going.
type step struct {
	Stage  string          `json:"stage"` // reading, learning, storing or predicting
	Rows   int64           `json:"rows"`
	Share  float64         `json:"share"` // of the stage; 0 if it is unknown
	Recent accrete.Metrics `json:"recent,omitempty"`
}

// A longReply is the answer to a request that may outlast the server's timeouts.
type longReply struct {
	call     *call
	patience time.Duration // for each write
	watched  bool

	mu   sync.Mutex
	step func() step
	stop func()
}

// startReply begins a watched reply at once. Its lines also keep proxies from giving up.
func (s *Server) startReply(c *call, w Watched) *longReply {
	r := &longReply{call: c, patience: s.config.Timeout, watched: w.Progress, stop: func() {}}
	_ = http.NewResponseController(c.reply).SetWriteDeadline(time.Time{}) // it fails only where there is none
	if r.show(func() step { return step{Stage: "reading"} }); !r.watched {
		return r
	}
	c.reply.Header().Set("Content-Type", linesType)
	c.reply.Header().Set("X-Accel-Buffering", "no") // or nginx holds the lines back
	ctx, cancel := context.WithCancel(c.request.Context())
	var ticker sync.WaitGroup
	ticker.Go(func() {
		for ticks := time.Tick(progressEvery); ctx.Err() == nil; {
			r.mu.Lock()
			current := r.step
			r.mu.Unlock()
			_ = r.line("progress", current()) // a failure ends the request's context
			select {
			case <-ticks:
			case <-ctx.Done():
			}
		}
	})
	r.stop = func() { cancel(); ticker.Wait() }
	return r
}

// show has the following lines tell what current returns. It is called from another goroutine.
func (r *longReply) show(current func() step) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.step = current
}

func (r *longReply) line(name string, value any) error {
	return json.NewEncoder(r).Encode(map[string]any{name: value})
}

// Write sends bytes at once, and gives up on a client that does not take them.
func (r *longReply) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	connection := http.NewResponseController(r.call.reply)
	_ = connection.SetWriteDeadline(time.Now().Add(r.patience))
	defer func() { _ = connection.SetWriteDeadline(time.Time{}) }()
	n, err := r.call.reply.Write(p)
	if err == nil {
		err = connection.Flush()
	}
	return n, err
}

// finish sends the result, or returns the failure if no status has been sent yet.
func (r *longReply) finish(result any, failure error) (*huma.StreamResponse, error) {
	if r.stop(); failure != nil && !r.watched {
		return nil, failure
	}
	return &huma.StreamResponse{Body: func(huma.Context) { // an error here means that the client has gone
		switch r.call.failure = failure; {
		case failure != nil:
			_ = r.line("problem", r.call.explain(failure))
		case r.watched:
			_ = r.line("result", result)
		default:
			r.call.reply.Header().Set("Content-Type", jsonType)
			_ = json.NewEncoder(r).Encode(result)
		}
	}}, nil
}
