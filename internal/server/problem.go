package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"example.com/accrete"
	"example.com/accrete/internal/cluster/refusal"
)

// A problem is an RFC 9457 document.
type problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	Advice

	Message string `json:"error,omitempty" doc:"Only under /v2: the detail again, for the Open Inference Protocol"`

	headers http.Header
}

const problemType = "application/problem+json"

func newProblem(status int, format string, args ...any) *problem {
	detail := fmt.Sprintf(format, args...)
	p := &problem{Title: http.StatusText(status), Status: status, Detail: detail, headers: http.Header{}}
	switch status {
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		p.Advice = adviceIn(detail)
	case http.StatusUnauthorized:
		p.headers.Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		p.headers.Set("Retry-After", "1")
	}
	return p
}

func (p *problem) Error() string             { return p.Detail }
func (p *problem) GetStatus() int            { return p.Status }
func (p *problem) GetHeaders() http.Header   { return p.headers }
func (p *problem) ContentType(string) string { return problemType }

// sentFor returns the problem as it is sent in answer to a path.
func (p problem) sentFor(path string) *problem {
	if path == "/v2" || strings.HasPrefix(path, "/v2/") {
		p.Message = p.Detail
	}
	return &p
}

var statuses = []struct {
	err    error
	status int
}{
	{refusal.ErrMalformed, http.StatusBadRequest},
	{refusal.ErrUnfit, http.StatusUnprocessableEntity},
	{accrete.ErrSpec, http.StatusUnprocessableEntity},
	{refusal.ErrNotFound, http.StatusNotFound},
	{refusal.ErrConflict, http.StatusConflict},
	{refusal.ErrBusy, http.StatusTooManyRequests},
	{refusal.ErrFull, http.StatusInsufficientStorage},
	{refusal.ErrTooLarge, http.StatusRequestEntityTooLarge},
}

// asProblem takes an error that is not the request's fault to be one that will pass.
func asProblem(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	for _, s := range statuses {
		if errors.Is(err, s.err) {
			return newProblem(s.status, "%v", err)
		}
	}
	return newProblem(http.StatusServiceUnavailable, "%v", err)
}

// restate gives huma's own errors our form, with their causes in the detail.
func restate(ctx huma.Context, _ string, v any) (any, error) {
	switch v := v.(type) {
	case *problem:
		return v.sentFor(ctx.URL().Path), nil
	case *huma.ErrorModel:
		causes := []string{v.Detail}
		for _, e := range v.Errors[:min(len(v.Errors), 5)] {
			causes = append(causes, fmt.Sprintf("%.200s: %s", e.Location, e.Message))
		}
		return newProblem(v.Status, "%s; see /openapi.json", strings.Join(causes, "; ")).sentFor(ctx.URL().Path), nil
	}
	return v, nil
}

func writeProblem(w http.ResponseWriter, r *http.Request, err error) {
	p := asProblem(err).sentFor(r.URL.Path)
	for name, values := range p.headers {
		w.Header()[name] = values
	}
	w.Header().Set("Content-Type", problemType)
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // the client has gone
}

// refuseUnknown answers whatever no route does.
func (s *Server) refuseUnknown(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPut, http.MethodPost, http.MethodDelete} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		writeProblem(w, r, newProblem(http.StatusNotFound, "there is no route %.200q; /openapi.json lists them", r.URL.Path))
		return
	}
	p := newProblem(http.StatusMethodNotAllowed, "this route does not take %.20q; use %s",
		r.Method, strings.Join(allowed, " or "))
	p.headers.Set("Allow", strings.Join(allowed, ", "))
	writeProblem(w, r, p)
}

func malformed(format string, args ...any) error {
	return newProblem(http.StatusBadRequest, format, args...)
}

func forbidden(format string, args ...any) error {
	return newProblem(http.StatusForbidden, format, args...)
}
