package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"reflect"
	"runtime/debug"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/server/audit"
)

// A route is an operation, with what must hold before its handler runs.
type route struct {
	id, at       string // at is a method and a path
	summary, doc string
	tag          string                     // empty keeps it out of the description
	status       int                        // of success, if not huma's choice
	takes, gives map[string]*huma.MediaType // the bodies that huma does not read or write itself
	bodyless     bool                       // a request may leave out what it takes

	access Access
	limit  int64 // of the body; 0 if it has none
	place  place

	// These are for tokens of some models, and the audit log. Their zero values are the safe ones.
	filters   bool // it names no model, and its handler shows only those that the token covers
	reach     reach
	recording recording
	models    []string // the path's parameters that name models, which handle finds

	// prepare, if set, runs before the model is looked for, on the node that was asked.
	prepare func(ctx context.Context, c *call, name string) error
}

// A place is the node on which a route must run.
type place int

const (
	anywhere      place = iota // and the model in its path need not exist
	whereServed                // at the model's home, unless every node serves its merge
	whereLearned               // at the model's home
	whereverKnown              // anywhere, once the model is known to exist
)

// A call is what is known of a request by the time its handler runs.
type call struct {
	token Token
	body  []byte
	model *cluster.Model // the one in the path, unless the route runs anywhere

	request   *http.Request
	reply     http.ResponseWriter
	from      string // the client's address
	forwarded bool   // by another node, which has checked the token and read the body
	failure   error  // for the log

	event     audit.Event // what the handler has to add to the audit log
	accounted bool        // here or at the node that it was passed to
}

type callKey struct{}

// handle adds a route.
func handle[In, Out any](s *Server, r route, handler func(context.Context, *call, *In) (*Out, error)) {
	op, observe := r.operation(), s.metrics.observer(r.id)
	r.models = modelParameters(op.Path)
	s.routes = append(s.routes, &r)
	op.Middlewares = huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		start := time.Now()
		c, status := s.run(&r, ctx, next)
		if status != statusNotHere {
			s.account(ctx.Context(), &r, c, nil, status)
		}
		if !c.forwarded {
			if r.access == Predict || r.recording == summed { // the routes that a feed calls
				s.alerts.Observe(ctx.Param("name"), strings.TrimSuffix(r.id, "-version"), status)
			}
			observe(status, time.Since(start))
			s.logRequest(ctx, c, status, time.Since(start))
		}
	}}

	huma.Register(s.api, op, func(ctx context.Context, in *In) (*Out, error) {
		c := ctx.Value(callKey{}).(*call)
		out, err := handler(ctx, c, in)
		if c.failure = err; err != nil {
			p := c.explain(err)
			s.account(ctx, &r, c, nil, p.Status)
			return nil, p
		}
		if s.account(ctx, &r, c, out, http.StatusOK); c.token.isScoped() {
			c.token.conceal(reflect.ValueOf(out))
		}
		return out, nil
	})
	if r.takes != nil { // described only now, or huma would read the body again
		item := s.api.OpenAPI().Paths[op.Path]
		described := map[string]**huma.Operation{http.MethodPut: &item.Put, http.MethodPost: &item.Post}[op.Method]
		*described = new(**described)
		(*described).RequestBody = &huma.RequestBody{Required: !r.bodyless, Content: r.takes}
	}
}

func (r *route) operation() huma.Operation {
	method, path, _ := strings.Cut(r.at, " ")
	op := huma.Operation{
		OperationID: r.id, Method: method, Path: path, DefaultStatus: r.status,
		Tags: []string{r.tag}, Summary: r.summary, Description: r.doc, Hidden: r.tag == "",
		RejectUnknownQueryParameters: r.tag == rowsTag, // or a misspelled option would pass unseen
	}
	if r.gives != nil {
		op.Responses = map[string]*huma.Response{"200": {Description: "OK", Content: r.gives}}
	}
	if r.access != anybody {
		op.Security = []map[string][]string{{"token": {}}}
		needs := strings.Replace(string(r.access), string(Predict), "predict or read", 1)
		op.Description += "\n\nIf the server has tokens, this needs one with " + needs + " access."
	}
	return op
}

// run takes a request through all that precedes its handler, and then through that.
func (s *Server) run(r *route, hc huma.Context, next func(huma.Context)) (c *call, status int) {
	request, w := humago.Unwrap(hc)
	if c, _ = request.Context().Value(callKey{}).(*call); c == nil {
		c = &call{from: request.RemoteAddr}
	}
	c.request, c.reply = request, w
	defer func() {
		if cause := recover(); cause != nil {
			s.config.Log.Error("a request panicked", "cause", cause, "stack", string(debug.Stack()))
			c.failure = newProblem(http.StatusInternalServerError, "the server failed (%v); please report it", cause)
		}
		if status == 0 {
			p := c.explain(c.failure)
			status = p.Status
			s.account(request.Context(), r, c, nil, status)
			writeProblem(w, request, p)
		}
	}()
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if !c.forwarded && r.access != anybody {
		var t permit
		if t, c.failure = s.admit(r, c, request); c.failure != nil {
			return c, 0
		}
		defer t.release()
	}
	ctx, cancel := context.WithTimeout(context.WithValue(request.Context(), callKey{}, c), s.config.Timeout)
	defer cancel()
	if status, c.failure = s.locate(ctx, r, c, request); status != 0 || c.failure != nil {
		return c, status
	}
	if r.takes == nil && r.limit > 0 { // huma decodes it, and curl calls everything a form
		request.Header.Set("Content-Type", "application/json")
		request.Body = io.NopCloser(bytes.NewReader(c.body))
	}
	inner := huma.WithContext(hc, ctx)
	next(inner)
	return c, max(inner.Status(), http.StatusOK)
}

func (s *Server) admit(r *route, c *call, request *http.Request) (t permit, err error) {
	if c.token, err = s.identify(request); err == nil {
		err = c.token.allows(r, request)
	}
	if err == nil {
		t, err = s.load.admit(r.access)
	}
	if err == nil && r.limit > 0 {
		if c.body, err = t.readBody(request, r.limit); err != nil {
			t.release()
		}
	}
	return t, err
}

// locate finds the model in the path. If another node must answer, it passes the
// request on and returns the status that it then wrote.
func (s *Server) locate(ctx context.Context, r *route, c *call, request *http.Request) (status int, err error) {
	if r.place == anywhere {
		return 0, c.token.checkReach(r, s.node.Known(request.PathValue("name")))
	}
	if r.prepare != nil && !c.forwarded {
		if err := r.prepare(ctx, c, request.PathValue("name")); err != nil {
			return 0, err
		}
	}
	if c.model, err = s.node.Model(ctx, request.PathValue("name")); err != nil {
		return 0, err
	}
	if err := c.token.checkReach(r, c.model); err != nil {
		return 0, err
	}
	for r.place == whereLearned || r.place == whereServed && !c.model.IsMerged() {
		home, err := c.model.Home(ctx)
		switch {
		case err != nil || home == "":
			return 0, err
		case c.forwarded:
			return statusNotHere, nil
		}
		if status, err := s.forward(ctx, home, c, request); !errors.Is(err, cluster.ErrNotHome) {
			return status, err
		}
		select {
		case <-ctx.Done():
			return 0, cluster.ErrNotHome
		case <-time.After(50 * time.Millisecond):
		}
	}
	return 0, nil
}

func (s *Server) logRequest(hc huma.Context, c *call, status int, took time.Duration) {
	level := slog.LevelDebug
	switch {
	case status >= http.StatusInternalServerError:
		level = slog.LevelError
	case status >= http.StatusBadRequest:
		level = slog.LevelInfo
	}
	if log := s.config.Log; log.Enabled(hc.Context(), level) {
		attributes := []any{"method", hc.Method(), "path", hc.URL().Path, "status", status}
		attributes = append(attributes, "seconds", took.Seconds(), "from", hc.RemoteAddr())
		if c.token.Name != "" {
			attributes = append(attributes, "token", c.token.Name)
		}
		if c.failure != nil {
			attributes = append(attributes, "error", c.failure.Error())
		}
		log.Log(hc.Context(), level, "request", attributes...)
	}
}

// Named is the part of a request that names a model.
type Named struct {
	Name string `path:"name" doc:"The model's name"`
}

// A reply is a response whose body is JSON.
type reply[T any] struct{ Body T }

// A rawReply is a response whose body is already written.
type rawReply struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

// content describes a body that huma does not read or write itself.
func content(schema *huma.Schema, types ...string) map[string]*huma.MediaType {
	all := map[string]*huma.MediaType{}
	for _, t := range types {
		all[t] = &huma.MediaType{Schema: schema}
	}
	return all
}
